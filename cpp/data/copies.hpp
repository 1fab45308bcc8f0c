// A sample's copies represent it better than any real neighbour does, so a graph that keeps them
// falls into groups of copies. Each group must become one node.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

struct CopyOptions {
  bool is_unit;         // Whether x and −x are the same point.
  Index fewest_groups;  // Tight groups are clusters, not copies, unless there are this many.
};

// For each sample, the first sample of its group. Samples are copies if they are a hundred times
// closer than neighbours usually are, or three times closer if many samples have such company.
// `order` lists the samples, and makes the result independent of how they came.
Indices near_copies(const AnyView& x, const Indices& order, const CopyOptions& options);

}  // namespace subspan
