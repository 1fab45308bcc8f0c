// The one model of a cluster, or of a part of a curved one.
#pragma once

#include <vector>

#include "linalg/types.hpp"

namespace subspan {

// A low-rank Gaussian: x = centre + loadings z + e, with z ~ N(0, I) and e ~ N(0, diag(noise)).
struct Gaussian {
  Vector centre;
  Matrix loadings;
  Vector noise;

  Index rank() const { return loadings.cols(); }
};

using Gaussians = std::vector<Gaussian>;

}  // namespace subspan
