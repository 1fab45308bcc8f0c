// Many small positive definite systems at once, with one system in each vector lane.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// A symmetric matrix is stored as its lower triangle, row by row. So a leading block is a prefix.
inline Index packed_size(Index side) { return side * (side + 1) / 2; }
inline Index packed_index(Index row, Index col) { return packed_size(row) + col; }

enum class Solve {
  kDensity,  // Only the return value.
  kMean,     // b becomes m = A⁻¹b.
  kMoments,  // And A becomes A⁻¹ + m mᵀ.
};

// Row i of `a` is a packed matrix A, and row i of `b` a vector. The result is bᵀA⁻¹b − log det A
// for each. N(A⁻¹b, A⁻¹) is the posterior of a linear model, and that is twice its log evidence, up
// to terms without A and b.
Vector solve_small_systems(Eigen::Ref<Matrix> a, Eigen::Ref<Matrix> b, Solve wanted);

}  // namespace subspan
