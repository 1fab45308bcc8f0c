#include "neighbours/sparse_distances.hpp"

#include <algorithm>
#include <bit>

namespace subspan::neighbours {

void SparseDistances::measure_from(const SparseView& x, Index j) {
  for (const int feature : features_) table_[feature & mask_] = 0;
  const Index entries = x.outerIndexPtr()[j + 1] - x.outerIndexPtr()[j];
  const std::size_t size = std::bit_ceil(std::size_t(std::min<Index>(64 * entries, 1 << 22)));
  if (table_.size() < size) table_.resize(size);
  mask_ = int(size - 1);
  features_.assign(1, -1);
  values_.assign(1, 0);
  crowded_.clear();
  squared_length_ = 0;
  for (SparseView::InnerIterator entry(x, j); entry; ++entry) {
    int& place = table_[entry.index() & mask_];
    (place == 0 ? place : crowded_.emplace_back()) = int(features_.size());
    features_.push_back(entry.index());
    values_.push_back(entry.value());
    squared_length_ += entry.value() * entry.value();
  }
}

double SparseDistances::to(const SparseView& x, Index j) const {
  const Index begin = x.outerIndexPtr()[j], end = x.outerIndexPtr()[j + 1];
  const int* features = x.innerIndexPtr();
  const double* values = x.valuePtr();
  double product = 0, squares = squared_length_;
  for (Index k = begin; k < end; ++k) {
    const int place = table_[features[k] & mask_];
    product += values[k] * values_[place & -int(features_[place] == features[k])];
    squares += values[k] * values[k];
  }
  for (const int place : crowded_) {
    const Index k = std::lower_bound(features + begin, features + end, features_[place]) - features;
    if (k < end && features[k] == features_[place]) product += values[k] * values_[place];
  }
  // ‖a‖² + ‖b‖² − 2aᵀb cancels for samples that are near each other and far from the origin.
  const double distance = squares - 2 * product;
  return distance > 1e-5 * squares ? distance : by_merging(x, j);
}

double SparseDistances::by_merging(const SparseView& x, Index j) const {
  double sum = 0;
  std::size_t own = 1;
  for (SparseView::InnerIterator entry(x, j); entry; ++entry) {
    double difference = entry.value();
    for (; own < features_.size() && features_[own] <= entry.index(); ++own) {
      if (features_[own] == entry.index()) {
        difference -= values_[own];
      } else {
        sum += values_[own] * values_[own];
      }
    }
    sum += difference * difference;
  }
  for (; own < features_.size(); ++own) sum += values_[own] * values_[own];
  return sum;
}

}  // namespace subspan::neighbours
