#include "spectral/kmeans.hpp"

#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"
#include "spectral/seeding.hpp"

namespace subspan {
namespace {

constexpr int kMaxSweeps = 100;
// The restarts see this many points for each cluster, and only the winner sees them all.
constexpr Index kPointsPerCluster = 1000;
constexpr Index kPointsPerTask = 1024;

// Each point's nearest centre, as the least ‖c‖² − 2cᵀx. `Points` is any Eigen expression. The
// centres' numbers are held as doubles, so that they fill the same lanes as the distances.
template <class Points>
void assign(const Points& points, const Matrix& centres, Vector& assigned) {
  const Vector offsets = centres.colwise().squaredNorm();
  PerThread<Matrix> tiles;
  parallel_blocks(points.cols(), kPointsPerTask, [&](Block block) {
    Matrix& products = tiles[block];
    products.noalias() = points.middleCols(block.begin, block.size).transpose() * centres;
    vectorised([first = products.data(), offset = offsets.data(), labels = &assigned[block.begin],
                n = block.size, clusters = centres.cols()](auto) SUBSPAN_INLINE {
      double nearest[kPointsPerTask];
      for (Index i = 0; i < n; ++i) nearest[i] = kInfinity;
      for (Index c = 0; c < clusters; ++c) {
        const double own = offset[c];
#pragma omp simd
        for (Index i = 0; i < n; ++i) {
          const double distance = own - 2 * first[c * n + i];
          labels[i] = distance < nearest[i] ? double(c) : labels[i];
          nearest[i] = distance < nearest[i] ? distance : nearest[i];
        }
      }
    });
  });
}

template <class Points>
KMeans lloyd(const Points& points, const Vector& weights, Matrix centres) {
  const Index n = points.cols(), clusters = centres.cols();
  Indices labels = Indices::Constant(n, -1), sizes = Indices::Zero(clusters);
  Vector assigned = Vector::Zero(n), masses = Vector::Zero(clusters), errors(n);
  Matrix sums = Matrix::Zero(points.rows(), clusters);
  const auto add = [&](Index i, int sign) {
    sums.col(labels[i]) += sign * weights[i] * points.col(i);
    masses[labels[i]] += sign * weights[i];
    sizes[labels[i]] += sign;
  };
  const auto move = [&](Index i, int to) {
    if (labels[i] >= 0) add(i, -1);
    labels[i] = to;
    add(i, 1);
  };
  const auto measure = [&] {
    parallel_for(n, 8 * grain(points.rows()), [&](Index i) {
      const double error = (points.col(i) - centres.col(labels[i])).squaredNorm();
      errors[i] = error > 1e-24 * centres.col(labels[i]).squaredNorm() ? error : 0;
    });
  };
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    poll();
    assign(points, centres, assigned);
    Index moved = 0;
    for (Index i = 0; i < n; ++i) {
      if (labels[i] == int(assigned[i])) continue;
      move(i, int(assigned[i]));
      ++moved;
    }
    if (sizes.minCoeff() == 0) measure();
    for (int c = 0; c < clusters; ++c) {
      // An empty cluster takes the point that is served worst, unless all are served exactly.
      Index worst = 0;
      if (sizes[c] > 0 || !(errors.maxCoeff(&worst) > 0)) continue;
      sums.col(c).setZero();
      masses[c] = errors[worst] = 0;
      move(worst, c);
      moved = n;
    }
    for (int c = 0; c < clusters; ++c) {
      if (sizes[c] > 0) centres.col(c) = sums.col(c) / masses[c];
    }
    if (moved <= n / 10000) break;
  }
  measure();
  return {std::move(labels), std::move(centres), errors.dot(weights)};
}

// The first run starts from `given`, unless that is empty.
KMeans best_run(const Matrix& points, const Vector& weights, const Matrix& given,
                const KMeansOptions& options) {
  constexpr Index kRunsAtOnce = 64;
  KMeans best;
  for (Index first = 0; first < options.restarts; first += kRunsAtOnce) {
    std::vector<KMeans> runs(std::min(kRunsAtOnce, options.restarts - first));
    parallel_tasks(std::ssize(runs), [&](Index task, int) {
      const Random random(options.seed, first + task);
      const bool is_given = first + task == 0 && given.size() > 0;
      runs[task] =
          lloyd(points, weights,
                is_given ? given : sampled_centres(points, weights, options.clusters, random));
    });
    // An earlier run wins ties, so rounding does not choose between equal partitions.
    for (KMeans& run : runs) {
      if (best.labels.size() == 0 || run.cost < best.cost * (1 - 1e-9)) best = std::move(run);
    }
  }
  return best;
}

template <class Points>
KMeans cluster(const Points& points, const Vector& weights, const Matrix& given,
               const KMeansOptions& options) {
  const Index n = points.cols(), sample_size = kPointsPerCluster * options.clusters;
  if (n <= 2 * sample_size) return best_run(points, weights, given, options);

  // Half of a point's chance follows its weight, and half its share of the squared lengths, so
  // that small, far clusters stay in view. Its weight in the sample undoes that bias.
  Vector chances(n);
  parallel_for(n, 8 * grain(points.rows()),
               [&](Index i) { chances[i] = weights[i] * points.col(i).squaredNorm(); });
  chances = chances / std::max(chances.sum(), 1e-300) + weights / weights.sum();
  chances = (chances * (double(sample_size) / 2)).cwiseMin(1.0);
  Random random(options.seed, std::uint64_t(-1));
  std::vector<Index> drawn;
  for (Index i = 0; i < n; ++i) {
    if (random.uniform() < chances[i]) drawn.push_back(i);
  }
  Matrix sample(points.rows(), std::ssize(drawn) + given.cols());
  Vector sample_weights = Vector::Constant(sample.cols(), weights.mean());
  for (Index s = 0; s < std::ssize(drawn); ++s) {
    sample.col(s) = points.col(drawn[s]);
    sample_weights[s] = weights[drawn[s]] / chances[drawn[s]];
  }
  if (given.size() > 0) sample.rightCols(given.cols()) = given;
  if (sample.cols() == 0) return best_run(points, weights, given, options);
  return lloyd(points, weights, best_run(sample, sample_weights, given, options).centres);
}

// Each feature's median over a spread of the points. Unlike the mean, one huge point leaves it.
template <class T>
Vector middle_of(const ViewOf<T>& points) {
  const Index n = points.cols(), count = std::min<Index>(n, 31);
  Vector middle(points.rows()), values(count);
  for (Index f = 0; f < points.rows(); ++f) {
    for (Index s = 0; s < count; ++s) values[s] = points(f, s * n / count);
    std::nth_element(values.begin(), values.begin() + count / 2, values.end());
    middle[f] = values[count / 2];
  }
  return middle;
}

}  // namespace

template <class T>
KMeans kmeans(const ViewOf<T>& points, const Vector& weights, const KMeansOptions& options) {
  const Vector origin = middle_of(points);
  KMeans found = cluster(points.template cast<double>().colwise() - origin,
                         weights.size() > 0 ? weights : Vector::Ones(points.cols()), {}, options);
  found.centres.colwise() += origin;
  return found;
}

template KMeans kmeans(const ViewOf<double>&, const Vector&, const KMeansOptions&);
template KMeans kmeans(const ViewOf<float>&, const Vector&, const KMeansOptions&);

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
  const Matrix pivots = pivoted_centres(points, lengths(placed), options.clusters);
  const Indices found = cluster(points, Vector::Ones(points.cols()), pivots, options).labels;
  Indices sizes = Indices::Zero(options.clusters);
  for (const int label : found) ++sizes[label];
  int largest = 0;
  sizes.maxCoeff(&largest);
  labels.setConstant(largest);
  labels(placed) = found;
  return labels;
}

}  // namespace subspan
