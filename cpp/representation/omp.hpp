// SSC-OMP: each sample greedily takes the atom that is most correlated with its residual, and is
// refitted by least squares. The atoms have length one or zero.
#pragma once

#include "dictionary/dictionary.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct OmpOptions {
  Index atoms;
  double tolerance;  // On the residual's length.
  // Takes s steps among the best candidates of screen s, instead of screening for every step.
  bool shortlist = false;
};

Workload omp_workload(Index fits, const OmpOptions& options, double cache_bytes);

// The history holds the sum of squared residuals after each step.
Solution<Sparse> omp(const Dictionary& dictionary, Range samples, const OmpOptions& options);

}  // namespace subspan
