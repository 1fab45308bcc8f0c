// LSR: min ‖X − XC‖² + λ‖C‖², optionally with diag C = 0.
#pragma once

#include "linalg/coefficients.hpp"

namespace subspan {

struct LsrOptions {
  double lambda;
  bool zero_diagonal = false;
};

// Factors of rank d if d < n, and otherwise the n x n matrix.
DenseOrFactored lsr(const AnyView& x, const LsrOptions& options);

// From G = XᵀX, or a kernel matrix in its place.
Matrix lsr_from_gram(Matrix gram, const LsrOptions& options);

}  // namespace subspan
