#include "spectral/weighting.hpp"

#include <numeric>

#include "linalg/quantile.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

using Array = Eigen::ArrayXd;

constexpr Index kNodesPerTask = 8192;
// As shares of the mean.
constexpr double kLeastSpacing = 0.05;
constexpr double kLeastVolume = 1e-3;
// An edge of this many typical lengths leads to a wild sample, and says nothing about spacing.
constexpr double kFar = 20;

Array relative(const Array& values, double least) {
  return (values / std::max(values.mean(), 1e-300)).max(least);
}

// Calls visit(position, neighbour, weight) for the stored entries of a node but its loop.
template <class Visit>
void for_edges(const SparseView& graph, Index node, Visit visit) {
  for (int at = graph.outerIndexPtr()[node]; at < graph.outerIndexPtr()[node + 1]; ++at) {
    const int other = graph.innerIndexPtr()[at];
    if (other != node) visit(at, other, graph.valuePtr()[at]);
  }
}

// The factor that brings the largest weight to 1, so that sums and float32 are safe.
double unit_scale(const SparseView& graph) {
  Array largest = Array::Constant(graph.cols(), std::numeric_limits<double>::min());
  parallel_for(graph.cols(), kNodesPerTask, [&](Index j) {
    double own = largest[j];
    for_edges(graph, j, [&](int, int, double weight) { own = std::max(own, weight); });
    largest[j] = own;
  });
  return 1 / largest.maxCoeff();
}

// The median of a spread of the positive lengths.
double typical_length(std::span<const double> lengths) {
  constexpr std::size_t kSample = 255;
  std::vector<double> sample;
  for (std::size_t step = 1 + lengths.size() / kSample;; step = 1) {
    for (std::size_t at = 0; at < lengths.size(); at += step) {
      if (lengths[at] > 0) sample.push_back(lengths[at]);
    }
    if (sample.size() > kSample / 8 || step == 1) break;
    sample.clear();
  }
  return sample.empty() ? 1 : std::clamp(quantile(sample, 0.5), 1e-300, 1e300);
}

// Each node's weighted mean length, in typical lengths, and its degree.
std::pair<Array, Array> spacings_and_degrees(const SparseView& graph, double scale,
                                             std::span<const double> lengths) {
  const double unit = 1 / typical_length(lengths);
  Array spacings(graph.cols()), degrees(graph.cols());
  parallel_for(graph.cols(), kNodesPerTask, [&](Index j) {
    double degree = 0, near = 0, sum = 0;
    for_edges(graph, j, [&](int at, int, double given) {
      const double weight = scale * given, length = lengths.empty() ? 1 : unit * lengths[at];
      degree += weight;
      if (!(length < kFar)) return;
      near += weight;
      sum += weight * length;
    });
    degrees[j] = degree;
    spacings[j] = near > 0 ? sum / near : degree > 0 ? kFar : 1;
  });
  return {std::move(spacings), std::move(degrees)};
}

// The edges scale * boost_i W_ij boost_j, without those that vanish in float32.
Level boosted_edges(const SparseView& graph, double scale, const Array& boosts) {
  const Index n = graph.cols();
  const auto for_kept = [&](Index j, auto visit) {
    for_edges(graph, j, [&](int, int other, double weight) {
      if (scale * weight > 1e-30) visit(other, scale * weight);
    });
  };
  Level level{std::vector<Part>(n), std::vector<int>(n + 1), {}};
  parallel_for(n, kNodesPerTask, [&](Index j) {
    int kept = 0;
    for_kept(j, [&](int, double) { ++kept; });
    level.starts[j + 1] = kept;
  });
  std::partial_sum(level.starts.begin(), level.starts.end(), level.starts.begin());
  level.edges = with_room<Edge>(level.starts[n]);
  level.edges.resize(level.starts[n]);
  parallel_for(n, kNodesPerTask, [&](Index j) {
    Edge* edge = level.edges.data() + level.starts[j];
    double cut = 0;
    for_kept(j, [&](int other, double weight) {
      *edge = {other, float(weight * (boosts[j] * boosts[other]))};
      cut += edge++->weight;
    });
    level.nodes[j].cut = cut;
  });
  return level;
}

// The values times the counts, if there are any, and scaled to a given sum.
Array counted(Array values, std::span<const double> counts, double sum) {
  if (!counts.empty()) {
    const Eigen::Map<const Array> repeats(counts.data(), values.size());
    values *= repeats / repeats.maxCoeff();
  }
  return values * (sum / std::max(values.sum(), 1e-300));
}

// Degrees as shares of the mean. Copies of a row may have no edge to another row, and yet each
// further one counts as a whole sample.
Array volumes_of(const Array& degrees, std::span<const double> counts) {
  Array volumes = relative(degrees, kLeastVolume);
  const double fewest = counts.empty() ? 1 : *std::min_element(counts.begin(), counts.end());
  for (Index i = 0; i < std::ssize(counts); ++i) {
    volumes[i] = std::max(volumes[i], 1 - fewest / counts[i]);
  }
  return volumes;
}

}  // namespace

Level plain_level(const SparseView& graph, std::span<const double> counts) {
  Level level = boosted_edges(graph, unit_scale(graph), Array::Ones(graph.cols()));
  Array degrees(level.size());
  for (int i = 0; i < level.size(); ++i) degrees[i] = level.nodes[i].cut;
  const Array masses = counted(degrees, counts, degrees.sum());
  for (int i = 0; i < level.size(); ++i) level.nodes[i].mass = masses[i];
  return level;
}

Level spaced_level(const SparseView& graph, std::span<const double> lengths,
                   std::span<const double> counts) {
  const double scale = unit_scale(graph);
  auto [spacings, degrees] = spacings_and_degrees(graph, scale, lengths);
  // The power ¾ was measured on faces, objects, digits and planted subspaces: digits want more,
  // and faces less.
  const Array roots = relative(spacings, kLeastSpacing).sqrt();
  spacings = roots * roots.sqrt();
  Level level = boosted_edges(graph, scale, spacings.sqrt().inverse());
  const Array volumes = volumes_of(degrees, counts), shares = counted(volumes, counts, 1);
  const Array masses = counted(volumes * spacings, counts, std::max(level.total().cut, 1e-30));
  for (int i = 0; i < level.size(); ++i) {
    level.nodes[i].mass = masses[i];
    level.nodes[i].share = shares[i];
  }
  return level;
}

}  // namespace subspan
