#pragma once

#include <cstdint>

#include "linalg/types.hpp"

namespace subspan {

struct KMeansOptions {
  Index clusters;
  Index restarts;
  std::uint64_t seed = 0;
};

// Clusters the directions of an embedding's columns: the best of several k-means runs on the unit
// columns. Zero columns have no direction, and join the largest cluster. Labels are numbered by
// first appearance.
Indices cluster_directions(const View& embedding, const KMeansOptions& options);

}  // namespace subspan
