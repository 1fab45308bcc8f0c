// Newton's system for a sum of squares over a set of atoms that changes little between steps.
#pragma once

#include <vector>

#include "linalg/types.hpp"

namespace subspan {

// H = diag(0, 1, …, 1) + (1/ridge) Σ a_i a_iᵀ over a support, on the atoms' first `size` rows.
// BLAS and LAPACK spend most of their time on overheads at these sizes.
class SupportHessian {
 public:
  // The atoms' rows and `size` must be multiples of this, so that no loop has a remainder.
  static constexpr Index kPanel = 8;

  SupportHessian(const Matrix& atoms, Index size) : atoms_(atoms), sum_(Matrix::Zero(size, size)) {}

  void set_support(const std::vector<int>& support);  // In rising order.
  void solve(double ridge, Vector& v) const;          // v.head(size) ← H⁻¹ v.head(size)

 private:
  const Matrix& atoms_;
  Matrix sum_;  // The lower triangle of Σ a_i a_iᵀ.
  std::vector<int> support_;
};

}  // namespace subspan
