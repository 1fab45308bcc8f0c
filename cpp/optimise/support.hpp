// Scans that find the entries of a vector that matter to a solver's next step.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "runtime/runtime.hpp"
#include "runtime/simd.hpp"

namespace subspan {

// Lists, in rising order, the positions whose magnitudes exceed `floor`.
template <class T>
void find_support(const T* values, Index length, T floor, std::vector<int>& support) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  constexpr Index kChunk = 8 * sizeof(Bits);
  support.clear();
  vectorised([=, &support](auto) SUBSPAN_INLINE {
    Index first = 0;
    for (; first + kChunk <= length; first += kChunk) {
      const T* chunk = values + first;
      Bits beyond = 0;
#pragma omp simd reduction(| : beyond)
      for (Bits i = 0; i < kChunk; ++i) beyond |= Bits(std::abs(chunk[i]) > floor) << i;
      for (; beyond != 0; beyond &= beyond - 1) {
        support.push_back(int(first) + std::countr_zero(beyond));
      }
    }
    for (; first < length; ++first) {
      if (std::abs(values[first]) > floor) support.push_back(int(first));
    }
  });
}

// The largest of value(i) ≥ 0 over i < length. Such numbers are ordered as their bits are, and
// Clang vectorises only the maximum of integers.
template <class Value>
SUBSPAN_INLINE inline double largest_of(Index length, Value value) {
  std::int64_t largest = 0;
#pragma omp simd reduction(max : largest)
  for (Index i = 0; i < length; ++i) {
    const auto bits = std::bit_cast<std::int64_t>(value(i));
    largest = bits > largest ? bits : largest;
  }
  return std::bit_cast<double>(largest);
}

}  // namespace subspan
