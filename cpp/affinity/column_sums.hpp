// One column of a sparse product: sums by row, and the largest of them.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "linalg/sparse_columns.hpp"

namespace subspan {

// All of its work is in proportion to the terms that were added, however many rows there are.
class ColumnSums {
 public:
  void resize(Index rows) { sums_.resize(rows); }

  // Adds factor * values[t] to row rows[t]. A branch on new rows would be unpredictable.
  void add(const int* rows, const double* values, Index length, double factor) {
    if (used_ + length > std::ssize(rows_)) rows_.resize(2 * (used_ + length));
    int* next = rows_.data() + used_;
    double* sums = sums_.data();
    for (Index t = 0; t < length; ++t) {
      const int row = rows[t];
      const double sum = sums[row];
      *next = row;
      next += std::bit_cast<std::uint64_t>(sum) == 0;
      sums[row] = sum + factor * values[t];
    }
    used_ = next - rows_.data();
  }

  void add(const SparseView& matrix, Index column, double factor) {
    const int* starts = matrix.outerIndexPtr() + column;
    add(matrix.innerIndexPtr() + starts[0], matrix.valuePtr() + starts[0], starts[1] - starts[0],
        factor);
  }

  // Clears the sums, and gives the `count` entries of largest positive key(row, sum), with their
  // keys for values, in no order. Ties go to the lower row. A row whose sum came back to zero is
  // seen twice, and then with a sum of zero.
  template <class Key>
  std::span<const Entry> take_largest(Index count, Key key) {
    const Index used = std::exchange(used_, 0);
    if (used + kLanes > std::ssize(keys_)) keys_.resize(2 * (used + kLanes));
    for (Index t = 0; t < used; ++t) keys_[t] = key(rows_[t], std::exchange(sums_[rows_[t]], 0));
    return largest(used, count);
  }

  // The same for every positive key, by rising row if that is cheaper than a later sort.
  template <class Key>
  std::span<const Entry> take_all(Key key) {
    const Index n = std::ssize(sums_);
    if (used_ > n / 32) {
      rows_.resize(std::max(used_ = n, std::ssize(rows_)));
      std::iota(rows_.begin(), rows_.begin() + n, 0);
    }
    return take_largest(n, key);
  }

 private:
  static constexpr Index kLanes = 32;
  std::span<const Entry> largest(Index used, Index count);
  double floor_of_largest(Index used, Index count);

  std::vector<double> sums_, keys_;
  std::vector<int> rows_;
  std::vector<Entry> kept_;
  Index used_ = 0;
};

}  // namespace subspan
