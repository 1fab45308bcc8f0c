// LRSC: min ‖C‖_* + (τ/2) ‖A − AC‖² + (α/2) ‖X − A − E‖² + γ‖E‖₁.
#pragma once

#include "linalg/coefficients.hpp"
#include "optimise/proximal.hpp"

namespace subspan {

struct LrscOptions {
  double tau;
  double alpha = kInfinity;  // If infinite, A = X.
  double gamma = kInfinity;  // If infinite, E = 0 and the solution is closed.
  StopRule stop{1, 0};       // The tolerance bounds the objective's relative change.
};

Solution<Factored> lrsc(const View& x, const LrscOptions& options);

}  // namespace subspan
