#include "spectral/hierarchy.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <utility>

#include "spectral/communities.hpp"

namespace subspan {
namespace {

constexpr double kStrayShare = 0.02;
constexpr double kFirstResolution = 0.25;
constexpr int kMostRaises = 6;

class Merger {
 public:
  Merger(const Level& groups, double volume)
      : volume_(volume),
        masses_(groups.size()),
        ties_(groups.size()),
        parent_(first_indices(groups.size())),
        count_(groups.size()) {
    for (int i = 0; i < groups.size(); ++i) {
      masses_[i] = std::max(groups.nodes[i].mass, 1e-300);
      for (const Edge edge : groups.edges_of(i)) ties_[i][edge.node] = edge.weight;
    }
  }

  int count() const { return count_; }

  int root(int i) { return root_of(parent_, i); }

  // Each light cluster, the lightest first, joins its closest neighbour, or else the heaviest.
  void absorb_strays(double least_mass, int fewest) {
    const Labels order = by_mass();
    for (const int i : order) {
      if (count_ <= fewest || masses_[i] >= least_mass) continue;
      const int partner = ties_[i].empty() ? root(order.back()) : closest(i).partner;
      if (partner != i) merge(i, partner);
    }
  }

  void merge_down(int clusters, Hierarchy& record) {
    const auto record_and_merge = [&](const Pair& pair) {
      if (count_ <= std::ssize(record.resolutions)) {
        record.resolutions[count_ - 1] = pair.resolution;
        record.shares[count_ - 1] = std::min(masses_[pair.node], masses_[pair.partner]) / volume_;
      }
      merge(pair.node, pair.partner);
    };
    std::priority_queue<Pair> queue;
    for (int i = 0; i < std::ssize(ties_); ++i) {
      if (!ties_[i].empty()) queue.push(closest(i));
    }
    // A merge never raises a linkage above both of its parts', so an entry can only be too high.
    while (count_ > clusters && !queue.empty()) {
      const Pair old = queue.top();
      queue.pop();
      if (ties_[old.node].empty()) continue;
      const Pair best = closest(old.node);
      if (best.resolution < old.resolution) {
        queue.push(best);
        continue;
      }
      record_and_merge(best);
      if (!ties_[best.partner].empty()) queue.push(closest(best.partner));
    }
    // Nothing ties what is left, so the lightest parts join the lightest that can stay.
    const Labels order = by_mass();
    for (int i = 0, kept = count_ - clusters; count_ > clusters; ++i) {
      record_and_merge({0, order[i], order[kept]});
    }
  }

 private:
  struct Pair {
    double resolution;
    int node, partner;
    bool operator<(const Pair& other) const {
      return std::pair(resolution, other.node) < std::pair(other.resolution, node);
    }
  };

  Pair closest(int i) const {
    Pair best{-1, i, i};
    for (const auto& [j, tie] : ties_[i]) {
      best = std::max(best, Pair{tie / masses_[i] * (volume_ / masses_[j]), i, j});
    }
    return best;
  }

  Labels by_mass() const {
    Labels order;
    for (int i = 0; i < std::ssize(parent_); ++i) {
      if (parent_[i] == i) order.push_back(i);
    }
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return masses_[a] < masses_[b]; });
    return order;
  }

  void merge(int gone, int kept) {
    for (const auto& [j, tie] : std::exchange(ties_[gone], {})) {
      ties_[j].erase(gone);
      if (j != kept) ties_[j][kept] = ties_[kept][j] += tie;
    }
    masses_[kept] += masses_[gone];
    parent_[gone] = kept;
    if (--count_ % 256 == 0) poll();
  }

  double volume_;
  std::vector<double> masses_;
  std::vector<std::map<int, double>> ties_;
  Labels parent_;
  int count_;
};

}  // namespace

Hierarchy merge_communities(const Level& level, const HierarchyOptions& options) {
  const int n = level.size(), finest = std::min(options.finest, n);
  const double volume = level.total().mass;
  const double least_mass = std::max(kStrayShare / finest, 1.5 / n) * volume;
  Labels labels;
  Level groups;
  // A cluster splits once the resolution passes about its inner conductance times the number of
  // clusters, so more clusters start higher.
  double resolution = kFirstResolution * std::max(1.0, finest / 10.0);
  for (int raise = 0;; ++raise) {
    labels = raise < kMostRaises ? communities(level, resolution, options.seed) : first_indices(n);
    groups = contract(level, labels, close_gaps(labels, n));
    const auto count = std::count_if(groups.nodes.begin(), groups.nodes.end(),
                                     [&](const Part& part) { return part.mass >= least_mass; });
    if (count >= finest || raise == kMostRaises) break;
    resolution *= 2 * count < finest ? 4 : 2;
  }

  Merger merger(groups, volume);
  merger.absorb_strays(least_mass, finest);
  Hierarchy hierarchy{std::move(labels), std::vector<double>(options.finest + 1, kInfinity),
                      std::vector<double>(options.finest + 1)};
  merger.merge_down(std::min(options.coarsest, n), hierarchy);
  for (int& label : hierarchy.labels) label = merger.root(label);
  close_gaps(hierarchy.labels, n);
  return hierarchy;
}

}  // namespace subspan
