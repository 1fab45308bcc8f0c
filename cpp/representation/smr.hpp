// SMR: min λ‖X − XC‖² + tr(C (L + εI) Cᵀ), with L the Laplacian of a nearest-neighbour graph.
#pragma once

#include "linalg/coefficients.hpp"

namespace subspan {

struct SmrOptions {
  double lambda;
  Index neighbors = 3;
  double epsilon = 0.01;
};

Factored smr(const View& x, const SmrOptions& options);

}  // namespace subspan
