#include "neighbours/shortlists.hpp"

#include <algorithm>
#include <limits>

namespace subspan::neighbours {
namespace {

constexpr float kNoBound = std::numeric_limits<float>::infinity();

// Marks those of the 16 distances from `first` on that are within the bound and the size.
template <class W>
SUBSPAN_INLINE inline unsigned mark(W width, const float* distances, Index first, Index size,
                                    float bound) {
  return lanes_within(width, distances + first, bound) &
         ((1u << std::min(size - first, kLanes)) - 1);
}

// A bound that holds at least `least` of the distances, and at most `most` unless some tie. It
// bisects the bits, in steps that start at a factor of √2 and double.
template <class W>
SUBSPAN_INLINE inline float tighten(W width, const float* distances, Index size, float bound,
                                    Index least, Index most) {
  int low = -1, high = std::bit_cast<int>(bound);
  if (bound == kNoBound) {
    high = 0;
    for (Index i = 0; i < size; ++i) high = std::max(high, std::bit_cast<int>(distances[i]));
  }
  for (int step = 1 << 22; high - low > 1; step = 2 * std::min(step, 1 << 29)) {
    const int middle = high - std::min((high - low) / 2, step);
    Index within = 0;
    for (Index i = 0; i < size; i += kLanes) {
      within += std::popcount(mark(width, distances, i, size, std::bit_cast<float>(middle)));
    }
    if (std::size_t(within - least) <= std::size_t(most - least)) {
      return std::bit_cast<float>(middle);
    }
    low = within < least ? middle : low;
    high = within < least ? high : middle;
  }
  return std::bit_cast<float>(high);
}

}  // namespace

void sort_keys(std::span<Key> keys, Key* sorted) {
  const Index size = std::ssize(keys);
  if (size > 256) {
    std::ranges::sort(keys);
    std::ranges::copy(keys, sorted);
    return;
  }
  // A key's place is the number of smaller keys. That takes size² comparisons, but no branch.
  vectorised([=](auto width) SUBSPAN_INLINE {
    constexpr Index kKeys = decltype(width)::value / sizeof(Key);
    using Pack = typename Packed<Key, kKeys>::Type;
    for (Index first = 0; first < size; first += kKeys) {
      const Pack own = *reinterpret_cast<const Pack*>(keys.data() + first);
      Pack places = {};
      SUBSPAN_UNROLL(4)
      for (Index i = 0; i < size; ++i) Packed<Key, kKeys>::count_above(own, keys[i], places);
      for (Index i = 0; i < std::min(kKeys, size - first); ++i) sorted[places[i]] = keys[first + i];
    }
  });
}

void Shortlists::reset(Index queries, Index count) {
  count_ = count;
  limit_ = 2 * count + kLanes;
  capacity_ = limit_ + (kMostPanels + 1) * kLanes;
  lists_.assign(queries, {kNoBound, 0});
  if (std::ssize(ids_) < queries * capacity_) {
    distances_.resize(queries * capacity_);
    ids_.resize(queries * capacity_);
  }
  keys_.resize(capacity_);
  sorted_.resize(capacity_);
}

void Shortlists::clear(Index query) { lists_[query] = {kNoBound, 0}; }

std::span<Key> Shortlists::keys(Index query) {
  const float* distances = &distances_[query * capacity_];
  const int* ids = &ids_[query * capacity_];
  const std::span<Key> keys(keys_.data(), size(query));
  for (Index i = 0; i < std::ssize(keys); ++i) keys[i] = make_key(distances[i], ids[i]);
  return keys;
}

void Shortlists::shrink(Index query) {
  List& list = lists_[query];
  float* distances = &distances_[query * capacity_];
  int* ids = &ids_[query * capacity_];
  const Index least = count_, most = count_ + count_ / 4 + 2;
  list = vectorised([=](auto width) SUBSPAN_INLINE {
    List kept{tighten(width, distances, list.size, list.bound, least, most), 0};
    for (Index i = 0; i < list.size; i += kLanes) {
      const unsigned mask = mark(width, distances, i, list.size, kept.bound);
      copy_lanes(width, mask, distances + i, ids + i, distances + kept.size, ids + kept.size);
      kept.size += std::popcount(mask);
    }
    return kept;
  });
  if (list.size <= most + kLanes / 2) return;
  // Many distances tie, and the ids decide.
  const std::span<Key> tied = keys(query);
  std::ranges::nth_element(tied, tied.begin() + count_);
  for (Index i = 0; i < count_; ++i) distances[i] = distance_of(tied[i]), ids[i] = id_of(tied[i]);
  list.size = int(count_);
}

void Shortlists::finish(Index query, Key* nearest) {
  if (size(query) > count_ + count_ / 2 + 4) shrink(query);
  sort_keys(keys(query), sorted_.data());
  std::copy_n(sorted_.begin(), count_, nearest);
}

}  // namespace subspan::neighbours
