#pragma once

#include "linalg/types.hpp"

namespace subspan {

// Where most samples lie. A sample is far if its distance exceeds 20 times the upper quartile.
struct Bulk {
  Vector centre;     // The mean of the samples that are not far.
  double spread;     // Their mean squared distance from each other.
  double radius;     // The upper quartile of the distances.
  Vector distances;  // From the centre.
};

// The bulk of x / unit. The unit must bring a typical sample into a range that can be squared.
Bulk find_bulk(const AnyView& x, double unit);

}  // namespace subspan
