#include "spectral/seeding.hpp"

#include <numeric>

namespace subspan {

Matrix pivoted_centres(const Matrix& points, const Vector& lengths, Index clusters) {
  Matrix centres(points.rows(), clusters), basis(points.rows(), clusters);
  Vector unexplained = Vector::Ones(points.cols());
  for (Index c = 0; c < clusters; ++c) {
    poll();
    Index pivot = 0;
    unexplained.cwiseProduct(lengths.cwiseAbs2()).maxCoeff(&pivot);
    Vector direction = centres.col(c) = points.col(pivot);
    if (c > 0) direction -= basis.leftCols(c) * (basis.leftCols(c).transpose() * centres.col(c));
    basis.col(c) = direction.normalized();
    unexplained -= (points.transpose() * basis.col(c)).cwiseAbs2();
  }
  return centres;
}

Matrix sampled_centres(const Matrix& points, const Vector& weights, Index clusters, Random random) {
  const Index n = points.cols(), draws = 2 + Index(std::log(double(clusters)));
  const Eigen::ArrayXd squares = points.colwise().squaredNorm();
  Matrix centres(points.rows(), clusters), drawn(points.rows(), draws), costs(n, draws);
  Vector lowest = weights, cumulative(n);
  Indices chosen(draws);
  for (Index c = 0; c < clusters; ++c) {
    poll();
    std::partial_sum(lowest.begin(), lowest.end(), cumulative.begin());
    for (int& point : chosen) {
      const double target = random.uniform() * cumulative[n - 1];
      point = int(std::upper_bound(cumulative.begin(), cumulative.end() - 1, target) -
                  cumulative.begin());
    }
    for (Index draw = 0; draw < draws; ++draw) drawn.col(draw) = points.col(chosen[draw]);
    costs.noalias() = points.transpose() * drawn;
    for (Index draw = 0; draw < draws; ++draw) {
      auto cost = costs.col(draw).array();
      cost = weights.array() * (squares + squares[chosen[draw]] - 2 * cost).max(0.0);
      cost[chosen[draw]] = 0;  // For a huge point, rounding here would outweigh all the others.
      if (c > 0) cost = cost.min(lowest.array());
    }
    Index best = 0;
    if (c > 0) costs.colwise().sum().minCoeff(&best);
    centres.col(c) = drawn.col(best);
    lowest = costs.col(best);
  }
  return centres;
}

}  // namespace subspan
