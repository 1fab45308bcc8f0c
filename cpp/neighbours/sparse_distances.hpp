// Squared distances from one sparse sample to others, at a cost that follows their entries.
#pragma once

#include <vector>

#include "linalg/types.hpp"

namespace subspan::neighbours {

class SparseDistances {
 public:
  void measure_from(const SparseView& x, Index j);
  double to(const SparseView& x, Index j) const;

 private:
  double by_merging(const SparseView& x, Index j) const;

  // The sample's entries, after one that matches no feature. table_ maps the low bits of a feature
  // to its entry, and crowded_ lists the entries whose place was taken.
  std::vector<int> features_, table_, crowded_;
  std::vector<double> values_;
  double squared_length_ = 0;
  int mask_ = 0;
};

}  // namespace subspan::neighbours
