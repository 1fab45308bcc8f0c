// The search among samples that are dense, or nearly so.
#pragma once

#include "neighbours/answers.hpp"
#include "neighbours/frame.hpp"

namespace subspan::neighbours {

// The cells hold each distinct point once, and id i stands for the samples
// copies[copy_starts[i] : copy_starts[i + 1]].
struct DenseIndex {
  Frame frame;
  Shared<int> copy_starts, copies;
  std::vector<Cells> levels;
  Index probes = 1;
};

DenseIndex dense_index(const AnyView& x);

// The indexed samples `x` are read only if the frame is a sketch.
Neighbours query(const DenseIndex& index, const AnyView& x, const AnyView& queries, Index count);

Neighbours dense_neighbours(const AnyView& x, Index count, bool exact);

}  // namespace subspan::neighbours
