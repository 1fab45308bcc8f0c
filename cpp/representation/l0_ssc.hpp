// ℓ0-SSC: min ‖x_j − Ac‖² + λ‖c‖₀ with c_j = 0, by iterative hard thresholding from the ℓ1
// solution. The atoms have length one or zero.
#pragma once

#include "dictionary/dictionary.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct L0Options {
  double lambda;
  double start_lambda;  // The weight of ‖c‖₁ in the problem that gives the start.
  double step;          // Halved for a sample wherever it would raise the objective.
  StopRule stop;        // The tolerance bounds a step's decrease of a sample's objective.
};

Solution<Sparse> l0_ssc(const Dictionary& dictionary, Range samples, const L0Options& options);

}  // namespace subspan
