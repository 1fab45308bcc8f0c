#pragma once

#include "linalg/coefficients.hpp"
#include "linalg/top_k.hpp"

namespace subspan {

// Each column's largest entries, by default off the diagonal. Factors are never multiplied out
// whole, and may differ in their number of columns.
Sparse top_k(const Coefficients& c, const Selection& selection, bool skip_diagonal = true);

}  // namespace subspan
