// A symmetric matrix stored as its lower triangle, row by row, so that a leading block is a prefix.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

using RowVector = Eigen::RowVectorXd;

inline Index packed_size(Index side) { return side * (side + 1) / 2; }
inline Index packed_index(Index row, Index col) { return packed_size(row) + col; }

// With `off_diagonal` 2, the dot product of this and a packed matrix is the trace of their product.
inline RowVector packed(const Matrix& symmetric, double off_diagonal = 1) {
  RowVector out(packed_size(symmetric.rows()));
  for (Index i = 0; i < symmetric.rows(); ++i) {
    out.segment(packed_size(i), i + 1) = off_diagonal * symmetric.row(i).head(i + 1);
    out[packed_index(i, i)] = symmetric(i, i);
  }
  return out;
}

inline Matrix unpacked(const RowVector& packed, Index side) {
  Matrix out(side, side);
  for (Index i = 0; i < side; ++i) {
    for (Index j = 0; j <= i; ++j) out(i, j) = out(j, i) = packed[packed_index(i, j)];
  }
  return out;
}

// Row j is the packed a aᵀ of row j of `a`.
inline Matrix packed_outer_rows(const Matrix& a) {
  Matrix out(a.rows(), packed_size(a.cols()));
  for (Index i = 0; i < a.cols(); ++i) {
    out.middleCols(packed_size(i), i + 1) = a.col(i).asDiagonal() * a.leftCols(i + 1);
  }
  return out;
}

}  // namespace subspan
