// The two steps of a selection that vector extensions cannot express, on 16 values at a time.
#pragma once

#include <bit>

#include "runtime/runtime.hpp"
#include "runtime/simd.hpp"

#ifdef SUBSPAN_X86
#include <immintrin.h>
#endif

namespace subspan::neighbours {

inline constexpr Index kLanes = 16;

// Bit i tells whether values[i] ≤ bound, which no NaN is.
template <class AnyWidth>
inline unsigned lanes_within(AnyWidth, const float* values, float bound) {
  unsigned mask = 0;
  for (int i = 0; i < kLanes; ++i) mask |= unsigned(values[i] <= bound) << i;
  return mask;
}

// Copies the marked lanes side by side. It may write all 16 places, and may work in place.
template <class AnyWidth>
inline void copy_lanes(AnyWidth, unsigned mask, const float* values, const int* ids,
                       float* values_out, int* ids_out) {
  for (; mask; mask &= mask - 1) {
    *values_out++ = values[std::countr_zero(mask)];
    *ids_out++ = ids[std::countr_zero(mask)];
  }
}

#ifdef SUBSPAN_X86
inline unsigned lanes_within(Width<16>, const float* values, float bound) {
  unsigned mask = 0;
  for (int i = 0; i < kLanes; i += 4) {
    mask |= _mm_movemask_ps(_mm_cmple_ps(_mm_loadu_ps(values + i), _mm_set1_ps(bound))) << i;
  }
  return mask;
}

__attribute__((target("avx2"))) inline unsigned lanes_within(Width<32>, const float* values,
                                                             float bound) {
  const __m256 bounds = _mm256_set1_ps(bound);
  return _mm256_movemask_ps(_mm256_cmp_ps(_mm256_loadu_ps(values), bounds, _CMP_LE_OQ)) |
         _mm256_movemask_ps(_mm256_cmp_ps(_mm256_loadu_ps(values + 8), bounds, _CMP_LE_OQ)) << 8;
}

__attribute__((target("avx512f"))) inline unsigned lanes_within(Width<64>, const float* values,
                                                                float bound) {
  return _mm512_cmp_ps_mask(_mm512_loadu_ps(values), _mm512_set1_ps(bound), _CMP_LE_OQ);
}

__attribute__((target("avx512f"))) inline void copy_lanes(Width<64>, unsigned mask,
                                                          const float* values, const int* ids,
                                                          float* values_out, int* ids_out) {
  const __m512 all_values = _mm512_loadu_ps(values);
  const __m512i all_ids = _mm512_loadu_si512(ids);
  _mm512_storeu_ps(values_out, _mm512_mask_compress_ps(all_values, __mmask16(mask), all_values));
  _mm512_storeu_si512(ids_out, _mm512_mask_compress_epi32(all_ids, __mmask16(mask), all_ids));
}
#endif

}  // namespace subspan::neighbours
