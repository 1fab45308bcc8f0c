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

}  // namespace subspan
