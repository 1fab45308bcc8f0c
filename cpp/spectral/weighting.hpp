// The finest level of a search, from a symmetric graph W ≥ 0 whose diagonal is ignored.
#pragma once

#include <span>

#include "linalg/types.hpp"
#include "spectral/level.hpp"

namespace subspan {

// A node's mass is its degree times its count, if there are `counts`. The weights are scaled to at
// most 1, and the masses to add up to the volume. It has no shares.
Level plain_level(const SparseView& graph, std::span<const double> counts = {});

// A level that knows how densely the samples lie. A sample's spacing is the mean length of its
// edges, where `lengths` follows the stored entries, or is empty if all are equal. Tightly packed
// samples get stronger edges and less mass, so a dense cluster is not cut in two merely because it
// has many members. Shares follow the degrees and counts alone, so a dense cluster is not taken for
// a few strays. All masses and shares are positive.
Level spaced_level(const SparseView& graph, std::span<const double> lengths,
                   std::span<const double> counts = {});

}  // namespace subspan
