// Shuffles samples by a hash of their values. All that follows from this order, such as subsets,
// cells and ties, is then the same for any order and storage of the samples.
#pragma once

#include <cstdint>

#include "linalg/groups.hpp"
#include "linalg/types.hpp"

namespace subspan::neighbours {

using Hash = std::uint64_t;

Hash content_hash(const SparseView& x, Index j);

// Groups the samples that are equal once rounded to float32, in the order of their hashes.
Groups<> content_order(const AnyView& x);

// The first item of each group.
std::vector<int> leaders(const Groups<>& groups);

}  // namespace subspan::neighbours
