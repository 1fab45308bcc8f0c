// One column of a sparse product: sums by row, and the largest of them.
#pragma once

#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>

#include "linalg/sparse_columns.hpp"

namespace subspan {

// All of its work is in proportion to the terms that were added, however many rows there are.
class ColumnSums {
 public:
  // Begins a column of at most `terms` terms. Each row has a slot of its own if those fit in the
  // cache. Otherwise the slots are a small hash table.
  void begin(Index rows, Index terms);

  // Adds factor * values[t] to row rows[t].
  void add(const int* rows, const double* values, Index length, double factor) {
    if (shift_ == 0) return add_by(rows, values, length, factor, [](int row) { return row; });
    add_by(rows, values, length, factor, [owners = owners_.data(), shift = shift_](int row) {
      std::uint32_t slot = (std::uint32_t(row) * 0x9e3779b1u) >> shift;
      while ((owners[slot] != row) & (owners[slot] >= 0)) slot = (slot + 1) & (~0u >> shift);
      owners[slot] = row;
      return int(slot);
    });
  }

  void add(const SparseView& matrix, Index column, double factor) {
    const int* starts = matrix.outerIndexPtr() + column;
    add(matrix.innerIndexPtr() + starts[0], matrix.valuePtr() + starts[0], starts[1] - starts[0],
        factor);
  }

  // Ends the column. Gives the `count` entries of largest positive key(row, sum), with their keys
  // for values, in no order. Ties go to the lower row. A sum of zero has no key.
  template <class Key>
  std::span<const Entry> take_largest(Index count, Key key) {
    for (Index t = 0; t < used_; ++t) {
      const int slot = rows_[t];  // It comes twice if its sum went back to zero.
      const double sum = std::exchange(sums_[slot], 0);
      if (shift_ > 0) rows_[t] = std::exchange(owners_[slot], -1);
      keys_[t] = sum == 0 ? 0 : key(rows_[t], sum);
    }
    return largest(std::exchange(used_, 0), count);
  }

  // The same for every positive key, by rising row if that is cheaper than a later sort.
  template <class Key>
  std::span<const Entry> take_all(Key key) {
    if (shift_ == 0 && used_ > slots_ / 32) {
      reserve(used_ = slots_);
      std::iota(rows_.begin(), rows_.begin() + used_, 0);
    }
    return take_largest(used_, key);
  }

 private:
  static constexpr Index kLanes = 32;

  template <class SlotOf>
  void add_by(const int* rows, const double* values, Index length, double factor, SlotOf slot_of) {
    int* next = rows_.data() + used_;
    double* sums = sums_.data();
    for (Index t = 0; t < length; ++t) {
      const int slot = slot_of(rows[t]);
      const double sum = sums[slot];
      *next = slot;
      next += std::bit_cast<std::uint64_t>(sum) == 0;  // A branch would be unpredictable.
      sums[slot] = sum + factor * values[t];
    }
    used_ = next - rows_.data();
  }

  void reserve(Index terms);
  std::span<const Entry> largest(Index used, Index count);
  double floor_of_largest(Index used, Index count);

  std::vector<double> sums_;  // By slot,
  std::vector<int> owners_;   // as is each one's row when they are hashed, or −1.
  std::vector<int> rows_;     // The slots in use, and then their rows.
  std::vector<double> keys_;
  std::vector<Entry> kept_;
  Index slots_ = 0, used_ = 0;
  int shift_ = 0;  // Of the hash, or 0 if there is none.
};

}  // namespace subspan
