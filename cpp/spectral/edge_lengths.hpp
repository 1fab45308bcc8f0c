// The distance between the two samples of each stored entry of a graph.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// With `is_unit`, the samples are directions, so that x and −x are the same point.
Vector edge_lengths(const SparseView& graph, const AnyView& x, bool is_unit);

}  // namespace subspan
