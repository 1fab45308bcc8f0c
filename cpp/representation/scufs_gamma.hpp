// SC-UFS's weight of the fit, set from the noise in the data.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

inline constexpr double kSmallestGamma = 10, kLargestGamma = 100;

// X's columns have unit mean squared length.
double scufs_gamma(const View& x);

}  // namespace subspan
