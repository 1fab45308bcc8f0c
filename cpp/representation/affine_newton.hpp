// Affine SSC's noise form with a ridge, for samples with few features:
//   min ‖c‖₁ + (ridge/2) ‖c‖² + (λ/2) ‖x_j − Xc‖²   with c_j = 0 and 1ᵀc = 1.
// Its solutions can use hundreds of atoms, which an active set would add one at a time.
#pragma once

#include "linalg/types.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct AffineNewtonOptions {
  double lambda;
  double ridge;   // Positive.
  StopRule stop;  // The tolerance bounds |1ᵀc − 1| and the root of twice the duality gap.
};

Solution<Sparse> affine_newton(const View& x, const AffineNewtonOptions& options);

}  // namespace subspan
