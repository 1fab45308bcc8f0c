#pragma once

#include <vector>

#include "linalg/types.hpp"

namespace subspan {

// Each cluster's samples, in rising order. A negative label belongs to none.
inline std::vector<std::vector<int>> members_of(const Indices& labels) {
  std::vector<std::vector<int>> clusters(labels.maxCoeff() + 1);
  for (int i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0) clusters[labels[i]].push_back(i);
  }
  return clusters;
}

}  // namespace subspan
