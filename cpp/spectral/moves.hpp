// The local search that cuts, communities and coarsening share: nodes move one at a time.
#pragma once

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "linalg/random.hpp"
#include "spectral/level.hpp"

namespace subspan {

// Labels, with the running totals of their clusters.
struct Partition {
  Labels labels;
  std::vector<Part> parts;
  std::vector<int> sizes;

  int count() const { return int(parts.size()); }
};

Partition singletons(const Level& level);
Partition partition_of(const Level& level, Labels labels, int count);

// The same clusters on another level, where the nodes have these labels.
Partition relabelled(const Partition& partition, Labels labels);

// 0 to n − 1, shuffled within windows whose edges fit in the cache.
Labels visiting_order(int n, Random& random);

// Σ_clusters (cut / mass + toll / share), over a fixed number of clusters.
struct TolledCut {
  static constexpr bool kKeepsCount = true;
  double toll;

  double cost(const Part& part) const { return part.cut / part.mass + toll / part.share; }
  double cost(const Partition& partition) const {
    double sum = 0;
    for (const Part& part : partition.parts) sum += cost(part);
    return sum;
  }
  // cost(cluster) − cost(cluster and node), in a form that does not cancel.
  double gain(const Part& cluster, const Part& node, double tie) const {
    return (cluster.cut * node.mass + (2 * tie - node.cut) * cluster.mass) /
               (cluster.mass * (cluster.mass + node.mass)) +
           toll * node.share / (cluster.share * (cluster.share + node.share));
  }
  double least_gain(const Part&) const { return 1e-10; }
  bool admits(int, int) const { return true; }
};

// Two nodes in one cluster earn their edge's weight, and pay `repulsion` times their masses.
// With repulsion = resolution / volume, and degrees for masses, this is modularity.
struct Modularity {
  static constexpr bool kKeepsCount = false;
  double repulsion;

  double gain(const Part& cluster, const Part& node, double tie) const {
    return tie - repulsion * cluster.mass * node.mass;
  }
  double least_gain(const Part& node) const { return 1e-7 * node.mass; }
  bool admits(int, int) const { return true; }
};

// Moves each node to the linked cluster that it gains most by joining. After the first sweep, only
// the nodes that saw a neighbour go elsewhere are visited. Returns whether any moved.
template <class Objective>
bool move_nodes(const Level& level, const Objective& objective, Partition& partition, int sweeps,
                const Labels& order = {}) {
  auto& [labels, parts, sizes] = partition;
  Tally ties(partition.count());
  std::vector<char> is_due(level.size(), true);
  int moves = 0;
  for (int sweep = 0, before = -1; sweep < sweeps && moves > before; ++sweep) {
    before = moves;
    for (int position = 0; position < level.size(); ++position) {
      if (position % 16384 == 16383) poll();
      const int i = order.empty() ? position : order[position];
      if (!std::exchange(is_due[i], false)) continue;
      const int from = labels[i];
      if (Objective::kKeepsCount && sizes[from] == 1) continue;
      const std::span<const Edge> edges = level.edges_of(i);
      if (Objective::kKeepsCount) {
        int differences = 0;
        for (const Edge edge : edges) differences |= labels[edge.node] ^ from;
        if (differences == 0) continue;
      }
      ties.clear();
      ties.add(edges, labels);
      const Part node = level.nodes[i], rest = parts[from].without(node, ties[from]);
      int to = from;
      double best = objective.gain(rest, node, ties[from]) + objective.least_gain(node);
      for (const int cluster : ties.keys()) {
        const double gain = objective.gain(parts[cluster], node, ties[cluster]);
        const bool is_better = (gain > best) & (cluster != from) & objective.admits(i, cluster);
        to = is_better ? cluster : to;
        best = is_better ? gain : best;
      }
      if (to == from) continue;
      parts[from] = rest;
      parts[to] = parts[to].joined(node, ties[to]);
      --sizes[from];
      ++sizes[to];
      labels[i] = to;
      ++moves;
      if (sweep + 1 == sweeps) continue;
      for (const Edge edge : edges) is_due[edge.node] |= labels[edge.node] != to;
    }
  }
  return moves > 0;
}

}  // namespace subspan
