// Low-rank Gaussians on samples with gaps, which are NaN.
//
// Each sample has a linear system of its own, Σ w wᵀ over the features that it has. With every
// feature's w wᵀ packed into a row, all of those sums are one product with the 0/1 mask.
#pragma once

#include "mixture/gaussian.hpp"

namespace subspan {

// Samples as the two matrices that those products need. `values` is zero in each gap.
struct Observed {
  Matrix mask, values;
  template <class Samples>
  explicit Observed(const Samples& x)
      : mask((x.array() == x.array()).template cast<double>()),
        values((mask.array() > 0).select(x, 0.0)) {}
};

// Entry (c, i) is the log density of sample i's observed entries under Gaussian c.
Matrix observed_log_densities(const View& x, const Gaussians& gaussians);

// The samples, with each gap at its conditional mean under the sample's Gaussian.
Matrix complete(const View& x, const Gaussians& gaussians, const Indices& labels);

}  // namespace subspan
