// Fits low-rank Gaussians to samples with gaps, by variational Bayes.
//
// The codes z and the features' rows (w, centre) both have Gaussian posteriors, and Gaussian priors
// that are fitted too. The prior of the rows collapses along any direction that the samples do not
// support, so the rank is only an upper bound.
#pragma once

#include "mixture/gaussian.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct VariationalOptions {
  StopRule stop;  // The tolerance bounds a step's gain in the evidence, for each observed entry.
  double least_noise;
  // A feature's noise is drawn to that of all features, as if by this many samples.
  double pooling;
};

struct Refitted {
  Gaussians gaussians;
  Vector evidence;  // For each, a lower bound on the log probability of its samples.
};

// Each Gaussian is fitted to the samples with its label, from the given start. A priori, its
// centre and loadings lie near the span of the guide's orthonormal columns, which so stands in for
// any feature that its samples lack. Without a guide they lie near zero.
Refitted refit_observed(const View& x, const Indices& labels, const Gaussians& starts,
                        const Matrix& guide, const VariationalOptions& options);

}  // namespace subspan
