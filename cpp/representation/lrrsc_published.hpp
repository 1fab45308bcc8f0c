// LRRSC by the inexact augmented Lagrangian method of its paper. The penalty grows without regard
// to progress, so the method ends at a feasible point that can be far from the optimum.
#pragma once

#include "linalg/coefficients.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct PublishedLrrscOptions {
  double lambda;
  Index dictionary_rank;  // A is X's best approximation of at most this rank.
  StopRule stop;          // The tolerance bounds each entry of X − AZ − E and of Z − C.
};

Solution<Factored> published_lrrsc(const View& x, const PublishedLrrscOptions& options);

}  // namespace subspan
