// LatLRR: min ‖C‖_* + ‖L‖_* + λ‖E‖₁ with X = XC + LX + E.
#pragma once

#include "linalg/coefficients.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct LatLrrOptions {
  double lambda;
  StopRule stop;
};

struct LatLrrResult {
  Solution<Factored> solution;
  Matrix latent;  // LX
};

// X's columns have unit mean squared length.
LatLrrResult latlrr(const View& x, const LatLrrOptions& options);

}  // namespace subspan
