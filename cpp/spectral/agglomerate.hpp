// Greedy merging of clusters under the tolled cut.
#pragma once

#include "spectral/moves.hpp"

namespace subspan {

struct Merge {
  double gain;
  int node, partner;
  double tie;
  bool operator<(const Merge& other) const {
    return gain < other.gain || (gain == other.gain && node > other.node);
  }
};

// For each of two or more nodes, the neighbour that it gains most by merging with. A node with no
// neighbour may merge with any.
std::vector<Merge> best_merges(const Level& level, const TolledCut& objective);

// Merges the nodes into exactly `clusters`, of which there must be no more than nodes.
Labels agglomerate(const Level& level, const TolledCut& objective, int clusters);

}  // namespace subspan
