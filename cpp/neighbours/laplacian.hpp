#pragma once

#include "linalg/types.hpp"

namespace subspan {

// D − W, where W joins two columns if either is among the other's `neighbors` nearest.
Sparse neighbour_laplacian(const View& x, Index neighbors);

}  // namespace subspan
