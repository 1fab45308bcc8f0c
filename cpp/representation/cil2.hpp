// CIL2: min Σ 2σ²(1 − exp(−e²/2σ²)) + λ‖C‖² with E = X − XC and diag C = 0. Each e is an entry of
// E, or the length of one of its rows, and σ² is half the mean of e².
#pragma once

#include "linalg/coefficients.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct Cil2Options {
  double lambda;
  bool by_row = false;
  StopRule stop;  // The tolerance bounds the root mean square change of the weights.
};

struct Cil2Result {
  Solution<DenseOrFactored> solution;
  Matrix weights;  // d x n, or d x 1 by row.
};

// X's columns have unit mean squared length.
Cil2Result cil2(const View& x, const Cil2Options& options);

}  // namespace subspan
