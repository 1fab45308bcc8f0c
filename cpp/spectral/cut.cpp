#include "spectral/cut.hpp"

#include <numeric>
#include <utility>
#include <vector>

#include "linalg/random.hpp"
#include "linalg/sparse_columns.hpp"

namespace subspan {
namespace {

constexpr int kMaxSweeps = 8;
constexpr double kToll = 0.1;
constexpr double kLeastGain = 1e-10;

// A set of the original nodes: the weight of the edges that leave it, and its mass.
struct Part {
  double cut = 0, mass = 0;
  Part joined(const Part& other, double between) const {
    return {cut + other.cut - 2 * between, mass + other.mass};
  }
  Part without(const Part& other, double between) const {
    return {cut - other.cut + 2 * between, mass - other.mass};
  }
};

struct Level {
  std::vector<Part> nodes;
  std::vector<Index> starts{0};
  std::vector<Entry> edges;

  Index size() const { return std::ssize(nodes); }
  std::span<const Entry> edges_of(Index i) const {
    return {edges.data() + starts[i], edges.data() + starts[i + 1]};
  }
};

// Sums positive weights by key, and is cleared in time proportional to the keys used.
struct Tally {
  std::vector<double> sums;
  std::vector<int> keys;

  explicit Tally(Index size) : sums(size) {}
  void add(int key, double weight) {
    if (sums[key] == 0) keys.push_back(key);
    sums[key] += weight;
  }
  void clear() {
    for (const int key : keys) sums[key] = 0;
    keys.clear();
  }
};

Level finest_level(const SparseView& graph, const Vector& masses) {
  Level level;
  for (Index j = 0; j < graph.cols(); ++j) {
    Part& node = level.nodes.emplace_back(Part{0, masses[j]});
    for (SparseView::InnerIterator edge(graph, j); edge; ++edge) {
      if (edge.index() == j || edge.value() == 0) continue;
      level.edges.push_back({int(edge.index()), edge.value()});
      node.cut += edge.value();
    }
    level.starts.push_back(std::ssize(level.edges));
  }
  return level;
}

// The graph whose nodes are the groups 0 to count − 1.
Level contract(const Level& fine, const Indices& group, Index count) {
  std::vector<int> first(count, -1), next(fine.size());
  for (int i = 0; i < fine.size(); ++i) next[i] = std::exchange(first[group[i]], i);
  Level coarse;
  coarse.edges.reserve(fine.edges.size());
  Tally tally(count);
  for (int g = 0; g < count; ++g) {
    Part part;
    for (int i = first[g]; i >= 0; i = next[i]) {
      part = part.joined(fine.nodes[i], 0);
      for (const Entry& edge : fine.edges_of(i)) tally.add(group[edge.index], edge.value);
    }
    part.cut -= tally.sums[g];
    for (const int other : tally.keys) {
      if (other != g) coarse.edges.push_back({other, tally.sums[other]});
    }
    tally.clear();
    coarse.nodes.push_back(part);
    coarse.starts.push_back(std::ssize(coarse.edges));
  }
  return coarse;
}

class Search {
 public:
  Search(Index clusters, double toll, Random random)
      : clusters_(clusters), toll_(toll), random_(random) {}

  // Joins nodes within their clusters, improves that smaller problem, where one move carries a
  // whole region, and then the boundaries here.
  void cycle(const Level& level, Indices& labels) {
    Indices group;
    const bool is_coarse = level.size() <= clusters_ + std::min<Index>(3 * clusters_, 128);
    const Index count = is_coarse ? level.size() : pair_up(level, labels, group);
    if (count < level.size()) {
      Indices coarse_labels(count);
      coarse_labels(group) = labels;
      cycle(contract(level, group, count), coarse_labels);
      labels = coarse_labels(group);
      move_nodes(level, labels);
    } else {
      const double present = move_nodes(level, labels);
      Indices fresh = is_coarse ? agglomerate(level) : Indices();
      if (fresh.size() > 0 && move_nodes(level, fresh) > present + kLeastGain) labels = fresh;
    }
  }

 private:
  double worth(const Part& part) const { return -(part.cut + toll_) / part.mass; }

  // In a random order, each free node joins the free neighbour that it is most tied to. If a far
  // stronger tie leads to a group, it joins that instead, so that no pair spans a bottleneck.
  Index pair_up(const Level& level, const Indices& labels, Indices& group) {
    std::vector<int> order(level.size());
    for (int i = 0; i < level.size(); ++i) {
      order[i] = i;
      std::swap(order[i], order[Index(random_.uniform() * (i + 1))]);
    }
    group.setConstant(level.size(), -1);
    int count = 0;
    for (const int i : order) {
      if (group[i] >= 0) continue;
      int partner = i;
      double strongest = 0;
      for (const auto [j, weight] : level.edges_of(i)) {
        const double tie = weight / level.nodes[j].mass + weight / level.nodes[i].mass;
        const double preferred = group[j] < 0 ? 2 * tie : tie;
        if (labels[j] == labels[i] && preferred > strongest)
          std::tie(partner, strongest) = std::pair(j, preferred);
      }
      if (group[partner] < 0) group[partner] = count++;
      group[i] = group[partner];
    }
    return count;
  }

  // Moves single nodes while that gains. Returns the objective.
  double move_nodes(const Level& level, Indices& labels) const {
    std::vector<Part> parts = contract(level, labels, clusters_).nodes;
    std::vector<Index> sizes(clusters_);
    for (const int label : labels) ++sizes[label];
    Tally ties(clusters_);
    bool has_moved = true;
    for (int sweep = 0; sweep < kMaxSweeps && std::exchange(has_moved, false); ++sweep) {
      for (Index i = 0; i < level.size(); ++i) {
        const int from = labels[i];
        if (sizes[from] == 1) continue;
        ties.clear();
        for (const Entry& edge : level.edges_of(i)) ties.add(labels[edge.index], edge.value);
        const Part rest = parts[from].without(level.nodes[i], ties.sums[from]);
        int to = from;
        double best = worth(parts[from]) - worth(rest) + kLeastGain;
        for (const int c : ties.keys) {
          const double gain =
              worth(parts[c].joined(level.nodes[i], ties.sums[c])) - worth(parts[c]);
          if (c != from && gain > best) std::tie(to, best) = std::pair(c, gain);
        }
        if (to == from) continue;
        parts[from] = rest;
        parts[to] = parts[to].joined(level.nodes[i], ties.sums[to]);
        --sizes[from];
        ++sizes[to];
        labels[i] = to;
        has_moved = true;
      }
    }
    double total = 0;
    for (const Part& part : parts) total += worth(part);
    return total;
  }

  // Clusters the nodes afresh, always merging the linked pair that loses least. That lets one
  // cluster split while two others merge. It gives nothing if the graph has too many components.
  Indices agglomerate(const Level& level) const {
    Level merged = level;
    Indices labels = Indices::LinSpaced(level.size(), 0, int(level.size()) - 1);
    while (merged.size() > clusters_) {
      int kept = -1, gone = -1;
      double best = -std::numeric_limits<double>::infinity();
      for (int i = 0; i < merged.size(); ++i) {
        for (const auto [j, weight] : merged.edges_of(i)) {
          const Part &a = merged.nodes[i], &b = merged.nodes[j];
          const double gain = worth(a.joined(b, weight)) - worth(a) - worth(b);
          if (i < j && gain > best) std::tie(kept, gone, best) = std::tuple(i, j, gain);
        }
      }
      if (kept < 0) return {};
      Indices group(merged.size());
      for (int i = 0; i < merged.size(); ++i) group[i] = i == gone ? kept : i - (i > gone);
      labels = group(labels).eval();
      merged = contract(merged, group, merged.size() - 1);
    }
    return labels;
  }

  Index clusters_;
  double toll_;
  Random random_;
};

}  // namespace

Indices lower_cut(const SparseView& graph, const Vector& masses, Indices labels,
                  const CutOptions& options) {
  const Level level = finest_level(graph, masses);
  const Index clusters = labels.maxCoeff() + 1;
  double volume = 0;
  for (const Part& node : level.nodes) volume += node.cut;
  if (volume == 0) return labels;
  Search search(clusters, kToll * volume / double(clusters), Random(options.seed, 0));
  for (Index cycle = 0; cycle < options.cycles; ++cycle) {
    poll();
    search.cycle(level, labels);
  }
  return labels;
}

}  // namespace subspan
