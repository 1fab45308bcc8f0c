// The subspace of each cluster, and how far its members are from it.
#pragma once

#include <vector>

#include "linalg/types.hpp"

namespace subspan {

struct Subspace {
  Vector centre;
  Matrix basis;  // Orthonormal columns: the directions that stand above the noise.
};

struct Subspaces {
  std::vector<Subspace> of_cluster;
  // What is left of each sample after a ridge fit on the other members of its cluster.
  Vector residuals;
};

// Only the samples marked in `is_eligible` shape a subspace, and of those not the stray ones. A
// label with no sample gets the origin alone.
Subspaces fit_subspaces(const AnyView& x, const Indices& labels, const Indices& is_eligible,
                        bool is_affine);

}  // namespace subspan
