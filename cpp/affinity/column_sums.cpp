#include "affinity/column_sums.hpp"

#include <limits>

#include "runtime/simd.hpp"

namespace subspan {

void ColumnSums::begin(Index rows, Index terms) {
  constexpr Index kRowsInCache = 1 << 16;
  // A table that is mostly empty seldom needs a second probe.
  const auto table = Index(std::bit_ceil(std::uint64_t(16 * terms + 16)));
  const bool is_hashed = rows > kRowsInCache && 4 * table < rows;
  slots_ = is_hashed ? table : rows;
  shift_ = is_hashed ? 32 - std::countr_zero(std::uint64_t(table)) : 0;
  if (slots_ > std::ssize(sums_)) sums_.resize(slots_);
  if (is_hashed && slots_ > std::ssize(owners_)) owners_.resize(slots_, -1);
  reserve(terms);
}

void ColumnSums::reserve(Index terms) {
  if (terms + kLanes <= std::ssize(rows_)) return;
  rows_.resize(terms + kLanes);
  keys_.resize(terms + kLanes);
}

// The keys are dealt into lanes. The count-th largest of the lanes' maxima is at most the count-th
// largest key, and few other keys reach it.
double ColumnSums::floor_of_largest(Index used, Index count) {
  constexpr double kLeast = std::numeric_limits<double>::denorm_min();
  if (count > kLanes || used <= count) return kLeast;
  std::fill_n(keys_.begin() + used, kLanes, 0.0);
  return vectorised([keys = keys_.data(), used, count](auto) SUBSPAN_INLINE {
    double maxima[kLanes] = {};
    for (Index first = 0; first < used; first += kLanes) {
#pragma omp simd
      for (Index lane = 0; lane < kLanes; ++lane) {
        const double key = keys[first + lane];
        maxima[lane] = key > maxima[lane] ? key : maxima[lane];
      }
    }
    Index reached[kLanes] = {};
    for (const double other : maxima) {
#pragma omp simd
      for (Index lane = 0; lane < kLanes; ++lane) reached[lane] += other >= maxima[lane];
    }
    // Positive floats are ordered as their bits are, and a maximum of integers vectorises.
    std::int64_t floor = 1;  // kLeast
    for (Index lane = 0; lane < kLanes; ++lane) {
      const auto bits =
          std::bit_cast<std::int64_t>(maxima[lane]) & -std::int64_t(reached[lane] >= count);
      floor = bits > floor ? bits : floor;
    }
    return std::bit_cast<double>(floor);
  });
}

std::span<const Entry> ColumnSums::largest(Index used, Index count) {
  const double floor = floor_of_largest(used, count);
  if (used > std::ssize(kept_)) kept_.resize(2 * used);
  Entry *first = kept_.data(), *end = first;
  for (Index t = 0; t < used; ++t) {
    *end = {rows_[t], keys_[t]};
    end += keys_[t] >= floor;
  }
  if (end - first <= count) return {first, end};
  std::nth_element(first, first + count, end, [](const Entry& a, const Entry& b) {
    return a.value > b.value || (a.value == b.value && a.index < b.index);
  });
  return {first, first + count};
}

}  // namespace subspan
