// Thin singular value decompositions through the smaller Gram matrix.
#pragma once

#include <limits>

#include "linalg/types.hpp"

namespace subspan {

// A = U diag(values) Vᵀ, with the values in falling order.
struct Svd {
  Matrix u;
  Vector values;
  Matrix vt;
  Index rank() const { return values.size(); }
};

// A Gram matrix resolves singular values down to about this share of the largest.
inline constexpr double kRankCut = 1e-6;

// The singular triplets above kRankCut, and at most `max_rank` of them.
Svd thin_svd(const View& a, Index max_rank = std::numeric_limits<Index>::max());

// The same without U.
struct RowSpace {
  Vector values;
  Matrix vt;
};

RowSpace row_space(const View& a, Index max_rank = std::numeric_limits<Index>::max());

// The singular triplets whose values exceed `floor`.
Svd svd_above(const View& a, double floor);

}  // namespace subspan
