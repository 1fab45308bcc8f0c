// Improves spectral labels by a cut that knows how densely the samples lie.
#pragma once

#include "spectral/cut.hpp"

namespace subspan {

// x_iᵀx_j for each stored entry of the graph.
Vector edge_products(const SparseView& graph, const AnyView& x);

// A sample's spacing is the mean length of its edges, where `lengths` follows the stored entries.
// Tightly packed samples get stronger edges and less mass, so a dense cluster is not cut in two
// merely because it has many members.
Indices refine_labels(const SparseView& graph, const Vector& lengths, Indices labels,
                      const CutOptions& options);

}  // namespace subspan
