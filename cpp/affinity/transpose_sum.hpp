#pragma once

#include "linalg/types.hpp"

namespace subspan {

// H + Hᵀ without its zeros, for a square H ≥ 0 that has the pattern of `pattern` and these values.
Sparse transpose_sum(const SparseView& pattern, const Vector& values);

}  // namespace subspan
