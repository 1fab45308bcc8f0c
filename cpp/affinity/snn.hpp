// SNN: samples are tied by the neighbours that they share.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// `kept` is each sample's largest coefficients. Their ℓ1-scaled graph gives each sample a vector of
// ties, with its strongest tie also to itself. Each sample keeps its `neighbors` largest squared
// cosines between those vectors, scaled to sum to one, and the result is symmetrised.
Sparse shared_neighbour_affinity(const SparseView& kept, Index neighbors);

}  // namespace subspan
