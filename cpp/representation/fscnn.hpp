// FSC-NN: min ½‖diag(p)(X − XC)‖² + λ‖C‖_*, where the binary p selects a given number of features.
#pragma once

#include "linalg/coefficients.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct FscnnOptions {
  double lambda;
  Index features;
  StopRule stop;  // The tolerance bounds the share of the objective that a new p would save.
};

struct FscnnResult {
  Solution<Factored> solution;
  Indices selected;  // In rising order.
};

FscnnResult fscnn(const View& x, const FscnnOptions& options);

}  // namespace subspan
