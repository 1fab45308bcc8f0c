#include "spectral/kmeans.hpp"

#include <limits>

#include "linalg/products.hpp"
#include "linalg/random.hpp"

// Every point has unit length, so ‖x − c‖² = 1 + ‖c‖² − 2cᵀx.
namespace subspan {
namespace {

constexpr int kMaxSweeps = 100;
// The restarts see this many points for each cluster, and only the winner sees them all.
constexpr Index kPointsPerCluster = 1000;

struct Partition {
  Matrix centres;
  Indices labels;
  double cost = std::numeric_limits<double>::infinity();
};

// Centres at the pivots of a column-pivoted QR (Damle, Minden and Ying): it needs no seed, and it
// finds every cluster of a nearly ideal embedding, however small.
Matrix pivoted_centres(const Matrix& points, const Vector& lengths, Index clusters) {
  Matrix centres(points.rows(), clusters), basis = Matrix::Zero(points.rows(), clusters);
  Vector unexplained = Vector::Ones(points.cols());
  for (Index c = 0; c < clusters; ++c) {
    Index pivot = 0;
    unexplained.cwiseProduct(lengths.cwiseAbs2()).maxCoeff(&pivot);
    centres.col(c) = points.col(pivot);
    basis.col(c) = (centres.col(c) - basis * (basis.transpose() * centres.col(c))).normalized();
    unexplained -= (points.transpose() * basis.col(c)).cwiseAbs2();
  }
  return centres;
}

// Greedy k-means++: each centre is the best of a few draws in proportion to squared distance.
Matrix sampled_centres(const Matrix& points, Index clusters, Random random) {
  const Index n = points.cols(), draws = 2 + Index(std::log(double(clusters)));
  Matrix centres(points.rows(), clusters), drawn(points.rows(), draws), distances(n, draws);
  Vector nearest = Vector::Constant(n, 4), cumulative(n);
  for (Index c = 0; c < clusters; ++c) {
    std::partial_sum(nearest.begin(), nearest.end(), cumulative.begin());
    for (Index draw = 0; draw < draws; ++draw) {
      const double target = random.uniform() * cumulative[n - 1];
      drawn.col(draw) = points.col(
          std::upper_bound(cumulative.begin(), cumulative.end() - 1, target) - cumulative.begin());
    }
    distances.noalias() = points.transpose() * drawn;
    for (auto column : distances.colwise()) {
      column = (2 - 2 * column.array()).max(0.0).min(nearest.array());
    }
    Index best = 0;
    if (c > 0) distances.colwise().sum().minCoeff(&best);
    centres.col(c) = drawn.col(best);
    nearest = distances.col(best);
  }
  return centres;
}

// Keeps the nearer of each point's present centre and centre `c`.
SUBSPAN_WIDE void keep_nearer(const double* products, double offset, double c, Index n,
                              double* __restrict nearest, double* __restrict labels) {
  for (Index i = 0; i < n; ++i) {
    const double distance = offset - 2 * products[i];
    labels[i] = distance < nearest[i] ? c : labels[i];
    nearest[i] = std::min(distance, nearest[i]);
  }
}

Partition lloyd(const Matrix& points, Matrix centres) {
  const Index n = points.cols(), clusters = centres.cols();
  Indices labels = Indices::Constant(n, -1);
  Vector nearest(n), assigned(n), sizes = Vector::Zero(clusters);
  Matrix sums = Matrix::Zero(points.rows(), clusters);
  const auto move = [&](Index i, int to) {
    if (labels[i] >= 0) {
      sums.col(labels[i]) -= points.col(i);
      sizes[labels[i]] -= 1;
    }
    labels[i] = to;
    sums.col(to) += points.col(i);
    sizes[to] += 1;
  };
  PerThread<Matrix> products;
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    const Vector offsets = 1 + centres.colwise().squaredNorm().array();
    nearest.setConstant(std::numeric_limits<double>::infinity());
    assigned.setZero();
    parallel_blocks(n, 1024, [&](Block block) {
      products[block].noalias() = points.middleCols(block.begin, block.size).transpose() * centres;
      for (Index c = 0; c < clusters; ++c) {
        keep_nearer(products[block].col(c).data(), offsets[c], double(c), block.size,
                    &nearest[block.begin], &assigned[block.begin]);
      }
    });
    Index moved = 0;
    for (Index i = 0; i < n; ++i) {
      if (labels[i] == int(assigned[i])) continue;
      move(i, int(assigned[i]));
      ++moved;
    }
    for (int c = 0; c < clusters; ++c) {
      // An empty cluster takes the point that is served worst, unless all are served exactly.
      Index worst = 0;
      if (sizes[c] == 0 && nearest.maxCoeff(&worst) > 1e-12) {
        move(worst, c);
        nearest[worst] = 0;
        moved = n;
      }
      if (sizes[c] > 0) centres.col(c) = sums.col(c) / sizes[c];
    }
    if (moved <= n / 10000) break;
  }
  const double cost = double(n) - centres.colwise().squaredNorm().dot(sizes.transpose());
  return {std::move(centres), std::move(labels), cost};
}

Indices kmeans(const Matrix& points, const Vector& lengths, const KMeansOptions& options) {
  const Index n = points.cols(), sample_size = kPointsPerCluster * options.clusters;
  Matrix pivots = pivoted_centres(points, lengths, options.clusters);
  Matrix sample;
  if (n > 2 * sample_size) {
    Random random(options.seed, 0);
    sample.resize(points.rows(), sample_size);
    for (auto column : sample.colwise()) column = points.col(Index(random.uniform() * double(n)));
    sample.leftCols(options.clusters) = pivots;  // Small clusters stay in view.
  }
  const Matrix& seen = sample.size() > 0 ? sample : points;
  std::vector<Partition> runs(options.restarts);
  parallel_tasks(options.restarts, [&](Index run, int) {
    runs[run] =
        lloyd(seen, run == 0 ? pivots
                             : sampled_centres(seen, options.clusters, Random(options.seed, run)));
  });
  // An earlier run wins ties, so rounding does not choose between equal partitions.
  Partition* best = &runs[0];
  for (Partition& run : runs) {
    if (run.cost < best->cost - 1e-10 * double(n)) best = &run;
  }
  return sample.size() > 0 ? lloyd(points, best->centres).labels : best->labels;
}

}  // namespace

Indices cluster_directions(const View& embedding, const KMeansOptions& options) {
  const Vector lengths = embedding.colwise().norm();
  std::vector<Index> placed;
  for (Index i = 0; i < lengths.size(); ++i) {
    if (lengths[i] > 0) placed.push_back(i);
  }
  Indices labels = Indices::Zero(embedding.cols());
  if (placed.empty()) return labels;

  Matrix points = allocate(embedding.rows(), std::ssize(placed));
  parallel_for(points.cols(), grain(points.rows()),
               [&](Index i) { points.col(i) = embedding.col(placed[i]) / lengths[placed[i]]; });
  const Indices found = kmeans(points, lengths(placed), options);
  Indices sizes = Indices::Zero(options.clusters);
  for (const int label : found) ++sizes[label];
  int largest = 0;
  sizes.maxCoeff(&largest);
  labels.setConstant(largest);
  labels(placed) = found;

  Indices number = Indices::Constant(options.clusters, -1);
  int next = 0;
  for (int& label : labels) {
    if (number[label] < 0) number[label] = next++;
    label = number[label];
  }
  return labels;
}

}  // namespace subspan
