#pragma once

#include <algorithm>
#include <vector>

#include "linalg/types.hpp"

namespace subspan {

// The value that a share of the others lie below. Between two values, it is the lower.
inline double quantile(Vector values, double share) {
  const auto place = values.begin() + Index(share * double(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

inline double quantile(const std::vector<double>& values, double share) {
  return quantile(Vector(Eigen::Map<const Vector>(values.data(), std::ssize(values))), share);
}

}  // namespace subspan
