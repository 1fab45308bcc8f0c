// LSR with a zero diagonal, in the feature space of the kernel exp(−‖x − y‖² / width).
#pragma once

#include "linalg/types.hpp"

namespace subspan {

struct KernelLsrOptions {
  double lambda;
  double width;
};

// From G = XᵀX.
Matrix kernel_lsr(Matrix gram, const KernelLsrOptions& options);

// Each sample is fitted on its nearest neighbours alone, so no n x n matrix is held.
Sparse local_kernel_lsr(const View& x, Index neighbors, const KernelLsrOptions& options);

}  // namespace subspan
