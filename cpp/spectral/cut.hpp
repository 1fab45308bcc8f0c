// Lowers a partition's cut directly. Eigenvectors only solve a relaxation, which prefers halving a
// long, thin cluster to parting two that touch, and they cost nodes times clusters.
#pragma once

#include <cstdint>

#include "spectral/level.hpp"

namespace subspan {

struct CutOptions {
  int clusters;
  int effort;  // How many independent starts are combined.
  double toll;
  std::uint64_t seed = 0;
};

struct Cut {
  Labels labels;
  double objective;
  double toll;  // The given one, or a sixteenth of it if the graph has clear but unequal parts.
};

// Lowers Σ_clusters (cut / mass + toll / (clusters × share)). A cluster of the mean size pays the
// toll once, and a few stray nodes would pay it many times over. Masses and shares are positive. No
// cluster is empty, and there are fewer than asked for only if there are fewer nodes.
Cut lowest_cut(const Level& level, const CutOptions& options);

}  // namespace subspan
