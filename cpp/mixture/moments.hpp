// Low-rank Gaussians of whole samples, in closed form.
#pragma once

#include "mixture/gaussian.hpp"

namespace subspan {

// Each Gaussian stands for `counts` earlier samples, and takes in those that have its label. Its
// loadings are then the leading principal directions, each as long as its deviation, and its noise
// is the variance that they leave, spread over all features. A negative label belongs to none.
Gaussians absorb(const View& x, const Indices& labels, Gaussians gaussians, const Vector& counts,
                 Index rank);

// The same without earlier samples.
Gaussians fit_gaussians(const View& x, const Indices& labels, Index count, Index rank);

}  // namespace subspan
