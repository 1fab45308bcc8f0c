// Lowers a partition's cut directly. Eigenvectors only solve a relaxation, which prefers halving a
// long, thin cluster to parting two that touch.
#pragma once

#include <cstdint>

#include "linalg/types.hpp"

namespace subspan {

struct CutOptions {
  Index cycles;
  std::uint64_t seed = 0;
};

// Lowers Σ_clusters (cut + toll) / mass by a multilevel local search. The toll is a tenth of the
// mean cluster's volume, so that a few stray nodes make no cluster. The graph is symmetric, its
// diagonal is ignored, and the masses are positive. No cluster is emptied.
Indices lower_cut(const SparseView& graph, const Vector& masses, Indices labels,
                  const CutOptions& options);

}  // namespace subspan
