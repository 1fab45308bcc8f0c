// SSC-OMP: each sample greedily takes the atom that is most correlated with its residual, and is
// refitted by least squares. The atoms have length one or zero.
#pragma once

#include "dictionary/dictionary.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct OmpOptions {
  Index atoms;
  double tolerance;  // On the residual's length.
  // Spares most comparisons. Many atoms of few features are then found by a neighbour search. With
  // others, it takes s steps among the best candidates of screen s.
  bool approximate = false;
};

// The history holds the sum of squared residuals after each step.
Solution<Sparse> omp(const AnyView& x, Range samples, const OmpOptions& options,
                     double cache_bytes);

}  // namespace subspan
