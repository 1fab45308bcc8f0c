// Graphs of the form |C| + |C|ᵀ, after each column is thinned or scaled.
#pragma once

#include "linalg/coefficients.hpp"

namespace subspan {

// SM: (|C| + |C|ᵀ)/2. Sparse if C is.
AnyMatrix symmetric_affinity(const Coefficients& c);

// How each column is scaled once it has been thinned.
enum class ColumnScale { kNone, kMax, kL1, kL2 };

// SM after scaling each column. SSM is this of `top_k`.
Sparse scaled_affinity(const SparseView& kept, ColumnScale scale);
inline Sparse scaled_affinity(const Sparse& kept, ColumnScale scale) {
  return scaled_affinity(view(kept), scale);
}

// Keeps each column's largest magnitudes up to a share `rho` of its ℓ1 norm, divides the column by
// its maximum and adds the transpose. Entries that tie with the last one kept are kept too.
AnyMatrix l1_share_affinity(const Coefficients& c, double rho);

}  // namespace subspan
