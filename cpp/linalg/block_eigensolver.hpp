// The largest eigenpairs of a symmetric operator, by Chebyshev-filtered subspace iteration.
// It iterates on a whole block, so it finds every copy of a repeated eigenvalue.
#pragma once

#include <functional>

#include "linalg/types.hpp"

namespace subspan {

// Blocks hold one vector per row, so that the entries which belong to one sample are adjacent.
// out = scale * (block A − shift * block) + keep * out; with keep = 0, `out` is not read.
struct ShiftedProduct {
  double scale = 1;
  double shift = 0;
  double keep = 0;
};

struct SymmetricOperator {
  Index size;
  double lower_bound;  // No eigenvalue is below it.
  std::function<void(const Matrix& block, const ShiftedProduct& step, Matrix& out)> apply;
};

// The operator of a sparse symmetric matrix, which must outlive it.
SymmetricOperator sparse_operator(const SparseView& a, double lower_bound);

// The operator of any map from a block to block A.
SymmetricOperator product_operator(Index size, double lower_bound,
                                   std::function<Matrix(const Matrix&)> times);

struct EigenOptions {
  Index count;
  // On each residual, relative to its eigenvalue's height above the foot of the spectrum, so that a
  // shift changes nothing. Heights count as at least `negligible` times the largest eigenvalue.
  double tolerance;
  double negligible;
  Index max_products = 4000;
};

struct EigenRows {
  Vector values;   // Falling.
  Matrix vectors;  // One per row.
  bool converged = true;
};

// How many vectors the solver iterates on. It suits operators several times that size.
Index eigen_block_size(Index count);

// The rows of `known` are eigenvectors that the caller has already.
EigenRows largest_eigenpairs(const SymmetricOperator& a, const EigenOptions& options,
                             const Matrix& known = {});

}  // namespace subspan
