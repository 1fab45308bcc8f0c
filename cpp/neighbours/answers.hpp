// The result of a search.
#pragma once

#include <algorithm>
#include <span>

#include "linalg/types.hpp"

namespace subspan {

// Column j lists the samples nearest to query j, the nearest first.
struct Neighbours {
  MatrixOf<int> indices;
  MatrixOf<float> squared_distances;
  bool is_exact;
};

namespace neighbours {

// Among this many samples, comparing all pairs takes about as long as an approximate search.
inline constexpr Index kMostExact = 5000;

struct Candidate {
  double squared_distance;
  int sample;
};

inline Neighbours allocate_answers(Index count, Index queries, bool is_exact) {
  return {allocate<int>(count, queries), allocate<float>(count, queries), is_exact};
}

// Fills a query's column with the first of the sorted candidates, other than `skipped`.
inline void answer(Neighbours& answers, Index query, std::span<const Candidate> sorted,
                   Index skipped) {
  const Candidate* next = sorted.data();
  for (Index i = 0; i < answers.indices.rows(); ++i, ++next) {
    if (next->sample == skipped) ++next;
    answers.indices(i, query) = next->sample;
    answers.squared_distances(i, query) = float(next->squared_distance);
  }
}

// Sorts candidates whose distances were measured anew. Ties keep their order.
inline void sort_candidates(std::span<Candidate> candidates) {
  std::ranges::stable_sort(candidates, {}, &Candidate::squared_distance);
}

}  // namespace neighbours
}  // namespace subspan
