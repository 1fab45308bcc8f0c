// Euclidean nearest neighbours: exact among a few thousand samples, and beyond that approximate, in
// near-linear time. No result depends on the thread count or on the order of the samples.
// Samples are compared as float32 once a common offset is taken off, so they count as copies if
// they differ by less than 1e-7 of what remains.
#pragma once

#include "neighbours/dense_index.hpp"
#include "neighbours/sparse_index.hpp"

namespace subspan {

// Each sample's nearest others, of which there are at most n − 1.
Neighbours nearest_neighbours(const AnyView& x, Index count, bool exact = false);

using NeighbourIndex = std::variant<neighbours::DenseIndex, neighbours::SparseIndex>;

NeighbourIndex neighbour_index(const AnyView& x);

// Whether `query_index` reads the indexed samples. If not, it may be given any with their features.
bool needs_samples(const NeighbourIndex& index);

// The indexed samples `x` that are nearest to each query.
Neighbours query_index(const NeighbourIndex& index, const AnyView& x, const AnyView& queries,
                       Index count);

}  // namespace subspan
