// The search among sparse samples, through a list for each feature of the samples that have it.
#pragma once

#include "neighbours/answers.hpp"
#include "neighbours/shared.hpp"

namespace subspan::neighbours {

struct alignas(8) Posting {
  int id;
  float value;
};

// A sample's id is its place in the content order.
struct SparseIndex {
  Shared<int> samples;   // The sample with each id.
  Shared<int> features;  // The feature of each list. If it is empty, every feature has a list.
  Shared<int> starts;
  Shared<Posting> postings;  // In each list, the largest magnitudes come first.
  Shared<double> squared_lengths;
  Shared<int> shortest;  // The ids by rising length.
  double scale = 1;      // Applied to the postings and lengths.
};

SparseIndex sparse_index(const SparseView& x);

// With `skips_own`, the queries are the indexed samples `x`, and none finds itself.
Neighbours query(const SparseIndex& index, const SparseView& x, const SparseView& queries,
                 Index count, bool skips_own, bool exact);

}  // namespace subspan::neighbours
