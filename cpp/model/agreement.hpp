#pragma once

#include "linalg/types.hpp"

namespace subspan {

// The adjusted Rand index of each pair of partitions, which are columns of labels from 0. The cost
// of a pair is linear in the samples, whatever the number of clusters.
Matrix rand_indices(const ViewOf<int>& partitions);

}  // namespace subspan
