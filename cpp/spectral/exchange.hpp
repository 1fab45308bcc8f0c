// The move that no single node can make: one cluster splits while two others merge.
#pragma once

#include <optional>

#include "spectral/moves.hpp"

namespace subspan {

// Pairs the best merges with the cheapest splits, on distinct clusters, wherever the pair gains.
// It gives nothing if no pair does.
std::optional<Labels> split_and_merge(const Level& level, const TolledCut& objective,
                                      const Partition& partition, std::uint64_t seed);

}  // namespace subspan
