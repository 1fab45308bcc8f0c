// Kernel LSR in which each sample is fitted on its neighbours alone, so no n x n matrix is held.
#pragma once

#include "representation/kernel_lsr.hpp"

namespace subspan {

// Column j of `neighbours` lists distinct samples other than j. Its coefficients are
// (K + λI)⁻¹k, where K is the kernel among the neighbours, and k that between them and sample j.
Sparse local_kernel_lsr(const AnyView& x, const ViewOf<int>& neighbours,
                        const KernelLsrOptions& options);

}  // namespace subspan
