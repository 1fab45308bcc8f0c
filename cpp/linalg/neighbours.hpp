// Exact Euclidean neighbours.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// Column j marks with ones the columns of `atoms` that are nearest to query j. If the queries are
// the atoms themselves, `skip_own` keeps each from finding itself. The products are in type T.
template <class T>
Sparse nearest_neighbours(const View& atoms, const View& queries, Index count, bool skip_own);

}  // namespace subspan
