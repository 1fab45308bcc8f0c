// The Gaussian kernel's values, in a form that vectorises.
#pragma once

#include <bit>
#include <cstdint>

#include "runtime/compiler.hpp"

namespace subspan {

// Between samples, smaller kernel values become zero: their products would be subnormal, which is
// slow.
inline constexpr double kKernelCutoff = 40;

// exp(−x) for 0 ≤ x < cutoff ≤ 700, within 1e-14 of itself, and zero from the cutoff on.
SUBSPAN_INLINE inline double decay(double x, double cutoff) {
  // exp(−x) = 2ᵏ exp(r) with |r| ≤ ln(2) / 2. Adding kRounder leaves k in the lowest bits.
  constexpr double kRounder = 0x1.8p52;
  const double rounded = kRounder - x * 1.4426950408889634, k = rounded - kRounder;
  const double r = (-x - k * 0x1.62e42fee00000p-1) - k * 0x1.a39ef35793c76p-33;
  // Taylor's series to r¹¹, in three parts that do not wait for each other.
  const double r2 = r * r, r4 = r2 * r2;
  const double low = 1 + r + r2 * (1. / 2 + r * (1. / 6));
  const double middle = 1. / 24 + r * (1. / 120) + r2 * (1. / 720 + r * (1. / 5040));
  const double high = 1. / 40320 + r * (1. / 362880) + r2 * (1. / 3628800 + r * (1. / 39916800));
  const double series = low + r4 * (middle + r4 * high);
  const double power = std::bit_cast<double>((std::bit_cast<std::uint64_t>(rounded) + 1023) << 52);
  return x < cutoff ? series * power : 0;
}

}  // namespace subspan
