// LSR: min ‖X − XC‖² + λ‖C‖², optionally with diag C = 0 and with 1ᵀC = 1ᵀ.
#pragma once

#include "linalg/coefficients.hpp"
#include "linalg/top_k.hpp"

namespace subspan {

struct LsrOptions {
  double lambda;
  bool zero_diagonal = false;
  bool affine = false;
};

// Factors of rank d if d < 2n/3, and otherwise the n x n matrix.
DenseOrFactored lsr(const AnyView& x, const LsrOptions& options);

// For a sparse X with d < n, C is XᵀMX with M = (XXᵀ + λI)⁻¹. This gives M, and `sparse_lsr_top_k`
// streams C from it, so that no dense matrix has n columns.
Matrix sparse_lsr_core(const SparseView& x, double lambda);
Sparse sparse_lsr_top_k(const SparseView& x, const View& core, bool zero_diagonal,
                        const Selection& selection);

// From G = XᵀX, or a kernel matrix in its place.
Matrix lsr_from_gram(Matrix gram, const LsrOptions& options);

}  // namespace subspan
