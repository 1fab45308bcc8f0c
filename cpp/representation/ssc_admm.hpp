// SSC in all its forms, by ADMM:
//   min ‖C‖₁ + (ridge/2) ‖C‖² + loss(X − XC)   with diag C = 0, and optionally 1ᵀC = 1ᵀ.
#pragma once

#include "optimise/proximal.hpp"

namespace subspan {

struct SscOptions {
  EntryLoss loss;  // l1 weights the outlier term, and l2 the noise term.
  double ridge = 0;
  bool affine = false;
  StopRule stop;
};

// The iterations run in the type of X, or in float32 on a large problem with a loose tolerance.
template <class T>
Solution<Sparse> ssc_admm(const ViewOf<T>& x, const SscOptions& options);

}  // namespace subspan
