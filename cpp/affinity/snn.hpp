// SNN: samples are tied by the neighbours that they share.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// `kept` is each sample's largest coefficients but its own. Their ℓ1-scaled graph gives each sample
// a vector of ties, with its strongest tie also to itself. Each sample keeps its `neighbors`
// largest squared cosines between those vectors, scaled to sum to one, and the result is
// symmetrised. Two samples that share nothing but hubs, of over a thousand ties each, may be
// overlooked.
Sparse shared_neighbour_affinity(const SparseView& kept, Index neighbors);

}  // namespace subspan
