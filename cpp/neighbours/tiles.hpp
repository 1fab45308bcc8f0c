// Compares a few queries with a few panels of points in registers. A panel holds 16 points,
// coordinate by coordinate.
#pragma once

#include "neighbours/lanes.hpp"

namespace subspan::neighbours {

// Distances are sums of squared differences. ‖a‖² + ‖b‖² − 2aᵀb would take fewer instructions, but
// it cancels for near points, and processors with separate adders run both equally fast.
enum class Pairing { kSquaredDistance, kProduct };

// out[q] holds query q's result for each point. Every sum runs in the order of the coordinates, so
// no result depends on the shape of its tile. Meanwhile the panel `upcoming` is fetched into the
// cache.
template <Pairing Kind, Index Queries, Index Panels, class W>
SUBSPAN_INLINE inline void pair_tile(W, const float* const* queries, const float* panels,
                                     Index dimension, float (*out)[Panels * kLanes],
                                     const float* upcoming) {
  constexpr Index kFloats = W::value / sizeof(float), kPacks = Panels * kLanes / kFloats;
  using Pack = typename Packed<float, kFloats>::Type;
  Pack sums[Queries][kPacks] = {};
  for (Index i = 0; i < dimension; ++i) {
    prefetch<2>(upcoming + i * kLanes);
    Pack points[kPacks];
    SUBSPAN_UNROLL(4)
    for (Index p = 0; p < kPacks; ++p) {
      const Index panel = p * kFloats / kLanes, lane = p * kFloats % kLanes;
      points[p] = *reinterpret_cast<const Pack*>(panels + (panel * dimension + i) * kLanes + lane);
    }
    SUBSPAN_UNROLL(4)
    for (Index q = 0; q < Queries; ++q) {
      const float coordinate = queries[q][i];
      SUBSPAN_UNROLL(4)
      for (Index p = 0; p < kPacks; ++p) {
        if constexpr (Kind == Pairing::kProduct) {
          sums[q][p] += points[p] * coordinate;
        } else {
          const Pack difference = points[p] - coordinate;
          sums[q][p] += difference * difference;
        }
      }
    }
  }
  SUBSPAN_UNROLL(4)
  for (Index q = 0; q < Queries; ++q) {
    SUBSPAN_UNROLL(4)
    for (Index p = 0; p < kPacks; ++p) *reinterpret_cast<Pack*>(out[q] + p * kFloats) = sums[q][p];
  }
}

// The largest tile whose sums stay in registers.
template <class W>
inline constexpr Index kTileQueries = W::value == 16 ? 2 : 4;
template <class W>
inline constexpr Index kTilePanels = W::value == 64 ? 4 : 1;

}  // namespace subspan::neighbours
