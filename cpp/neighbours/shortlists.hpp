// Keeps the nearest points that each of several queries has met.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "neighbours/lanes.hpp"

namespace subspan::neighbours {

// A squared distance above an id. Floats that are not negative sort as their bits do, so keys sort
// by distance, and then by id.
using Key = std::int64_t;
inline Key make_key(float distance, int id) { return Key(std::bit_cast<int>(distance)) << 32 | id; }
inline float distance_of(Key key) { return std::bit_cast<float>(int(key >> 32)); }
inline int id_of(Key key) { return int(key); }

// Writes distinct keys to `sorted` in rising order. Both have room for eight more.
void sort_keys(std::span<Key> keys, Key* sorted);

// Points within a query's bound gather in a buffer. When it fills, the bound shrinks to hold little
// more than `count` of them, so most points fail one vector comparison.
class Shortlists {
 public:
  static constexpr Index kMostPanels = 4;

  void reset(Index queries, Index count);
  Index size(Index query) const { return lists_[query].size; }
  void clear(Index query);

  // Offers Panels x 16 points.
  template <Index Panels, class W>
  SUBSPAN_INLINE void offer(W width, Index query, const float* distances, const int* ids) {
    static_assert(Panels <= kMostPanels);
    List& list = lists_[query];
    unsigned masks[Panels], any = 0;
    SUBSPAN_UNROLL(4)
    for (Index p = 0; p < Panels; ++p) {
      any |= masks[p] = lanes_within(width, distances + p * kLanes, list.bound);
    }
    if (!any) return;
    float* const kept_distances = &distances_[query * capacity_];
    int* const kept_ids = &ids_[query * capacity_];
    int size = list.size;
    SUBSPAN_UNROLL(4)
    for (Index p = 0; p < Panels; ++p) {
      copy_lanes(width, masks[p], distances + p * kLanes, ids + p * kLanes, kept_distances + size,
                 kept_ids + size);
      size += std::popcount(masks[p]);
    }
    list.size = size;
    if (size > limit_) shrink(query);
  }

  // Writes the `count` nearest, in order. The query must have met that many.
  void finish(Index query, Key* nearest);

 private:
  struct List {
    float bound;
    int size;
  };

  void shrink(Index query);
  std::span<Key> keys(Index query);

  Index count_ = 0, limit_ = 0, capacity_ = 0;
  std::vector<List> lists_;
  std::vector<float> distances_;
  std::vector<int> ids_;
  std::vector<Key> keys_, sorted_;
};

}  // namespace subspan::neighbours
