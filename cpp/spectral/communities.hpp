// Modularity, raised by the Leiden scheme of Traag, Waltman and van Eck.
#pragma once

#include <cstdint>

#include "spectral/level.hpp"

namespace subspan {

// Σ_clusters (weight within / volume − resolution (mass / total mass)²), for labels from 0.
double modularity(const Level& level, const Labels& labels, double resolution);

// Connected communities of high modularity. A node with no edge is a community of its own.
Labels communities(const Level& level, double resolution, std::uint64_t seed);

}  // namespace subspan
