// Clusters and completes samples with gaps, by turns.
#pragma once

#include "mixture/variational.hpp"

namespace subspan {

struct TurnOptions {
  Index rank;
  Index turns;
  VariationalOptions fit;
};

struct ObservedMixture {
  Gaussians gaussians;  // Each has at least one sample.
  Indices labels;
  double evidence;  // Of the observed entries and of the labels.
};

// Each turn refits the Gaussians, and gives each sample to its likeliest. They start as those of
// `filled`, which is a guess at the whole samples.
ObservedMixture cluster_and_complete(const View& x, const View& filled, Indices labels,
                                     const Matrix& guide, const TurnOptions& options);

// For each sample, the Gaussian of the highest posterior, with priors in proportion to `counts`.
Indices likeliest(const View& x, const Gaussians& gaussians, const Vector& counts);

}  // namespace subspan
