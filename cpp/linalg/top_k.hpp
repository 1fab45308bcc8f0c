// Keeps the k largest entries of a stream.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "linalg/kernels.hpp"
#include "linalg/sparse_columns.hpp"

namespace subspan {

struct Selection {
  Index count;
  bool by_magnitude = true;  // Otherwise by signed value.
  double floor = 0;          // Only what exceeds it is kept.

  double key(double value) const { return by_magnitude ? std::abs(value) : value; }
};

// Entries come in rising order of index, and ties go to the lower index. They gather in a buffer
// that is cut to the best k whenever it fills, so most fail one vectorised comparison.
class TopK {
 public:
  // `skipped` is an index that is never kept, such as a sample's own.
  void reset(const Selection& selection, Index skipped) {
    selection_ = selection;
    skipped_ = skipped;
    entries_.clear();
  }

  void offer(Index index, double value) {
    if (!(key(value) > selection_.floor) || index == skipped_) return;
    entries_.push_back({int(index), value});
    if (std::ssize(entries_) >= 2 * selection_.count + 4) cut();
  }

  // Offers values[i] at index first + i.
  template <class T>
  void offer(Index first, const T* values, Index length) {
    for (Index i = 0;; ++i) {
      i = next_above(values, i, length, T(selection_.floor), selection_.by_magnitude);
      if (i == length) return;
      offer(first + i, values[i]);
    }
  }

  // What an entry must exceed to be kept.
  double floor() const { return selection_.floor; }

  // The kept entries, in no order.
  std::span<const Entry> finish() {
    if (std::ssize(entries_) > selection_.count) cut();
    return entries_;
  }

 private:
  double key(double value) const { return selection_.key(value); }

  void cut() {
    const auto last = entries_.begin() + selection_.count - 1;
    std::nth_element(entries_.begin(), last, entries_.end(), [&](const Entry& a, const Entry& b) {
      return key(a.value) > key(b.value) || (key(a.value) == key(b.value) && a.index < b.index);
    });
    selection_.floor = key(last->value);
    entries_.resize(selection_.count);
  }

  Selection selection_{1};
  Index skipped_ = -1;
  std::vector<Entry> entries_;
};

}  // namespace subspan
