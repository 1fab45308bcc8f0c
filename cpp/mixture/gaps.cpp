#include "mixture/gaps.hpp"

#include <numbers>

#include "linalg/groups.hpp"
#include "linalg/products.hpp"
#include "mixture/small_systems.hpp"

namespace subspan {
namespace {

constexpr Index kBlock = 128;

// Conditions one Gaussian on the observed entries of samples. With a = (w, centre) for each
// feature, a sample's posterior needs the sums of a aᵀ / noise and of x a / noise over those
// entries.
class Conditioner {
 public:
  explicit Conditioner(const Gaussian& gaussian)
      : rank_(gaussian.rank()), precisions_(gaussian.noise.cwiseInverse()) {
    Matrix joined(gaussian.centre.size(), rank_ + 1);
    joined << gaussian.loadings, gaussian.centre;
    by_value_ = precisions_.asDiagonal() * joined;
    by_mask_ = precisions_.asDiagonal() * packed_outer_rows(joined);
    by_mask_.rightCols(1).array() += (2 * std::numbers::pi * gaussian.noise.array()).log();
  }

  struct Posterior {
    Matrix codes;  // A row for each sample. They are its mean z only if that was asked for.
    Vector log_densities;
  };

  // z has the precision I + Σ w wᵀ / noise, and the precision times its mean is Σ w (x − centre) /
  // noise.
  Posterior of(const Observed& x, Solve wanted) const {
    const Index size = packed_size(rank_);
    Matrix sums = product(x.mask.transpose(), by_mask_);
    const Matrix products = product(x.values.transpose(), by_value_);
    Matrix codes = products.leftCols(rank_) - sums.middleCols(size, rank_);
    for (Index i = 0; i < rank_; ++i) sums.col(packed_index(i, i)).array() += 1;
    Vector twice_logs = solve_small_systems(sums.leftCols(size), codes, wanted);
    twice_logs += 2 * products.col(rank_) - sums.rightCols(1);
    for (Index j = 0; j < twice_logs.size(); ++j)
      twice_logs[j] -= x.values.col(j).cwiseAbs2().dot(precisions_);
    return {std::move(codes), twice_logs / 2};
  }

 private:
  Index rank_;
  Vector precisions_;
  Matrix by_value_, by_mask_;
};

}  // namespace

Matrix observed_log_densities(const View& x, const Gaussians& gaussians) {
  const std::vector<Conditioner> conditioners(gaussians.begin(), gaussians.end());
  Matrix out(std::ssize(gaussians), x.cols());
  parallel_blocks(x.cols(), kBlock, [&](Block block) {
    const Observed some(x.middleCols(block.begin, block.size));
    for (Index c = 0; c < out.rows(); ++c, poll()) {
      out.row(c).segment(block.begin, block.size) =
          conditioners[c].of(some, Solve::kDensity).log_densities;
    }
  });
  return out;
}

Matrix complete(const View& x, const Gaussians& gaussians, const Indices& labels) {
  const Groups<> clusters = members_of(labels, std::ssize(gaussians));
  Matrix out = allocate(x.rows(), x.cols());
  for (Index c = 0; c < clusters.size(); ++c) {
    if (clusters[c].empty()) continue;
    const Gaussian& gaussian = gaussians[c];
    const Conditioner conditioner(gaussian);
    parallel_blocks(std::ssize(clusters[c]), kBlock, [&](Block block) {
      const auto members = clusters[c].subspan(block.begin, block.size);
      const Observed some(Matrix(x(Eigen::all, members)));
      Matrix means = gaussian.centre.replicate(1, block.size);
      const Matrix codes = conditioner.of(some, Solve::kMean).codes;
      multiply<double>(gaussian.loadings, codes.transpose(), means, 1, 1);
      out(Eigen::all, members) = (some.mask.array() > 0).select(some.values, means);
    });
  }
  return out;
}

}  // namespace subspan
