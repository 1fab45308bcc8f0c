// The local search that cuts, communities and coarsening share: nodes move one at a time.
#pragma once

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

// Modularity among groups that stay within cells. A group has the number of its first node.
struct WithinCells : Modularity {
  const Labels& cells;
  bool admits(int node, int group) const { return cells[node] == cells[group]; }
};

// Moves each node to the linked cluster that it gains most by joining. After the first sweep, only
// the nodes that saw a neighbour go elsewhere are visited. Returns whether any moved.
template <class Objective>
bool move_nodes(const Level& level, const Objective& objective, Partition& partition, int sweeps,
                const Labels& order = {});

}  // namespace subspan
