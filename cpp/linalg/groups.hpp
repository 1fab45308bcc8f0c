// Items by group: a counting sort, and the roots of disjoint sets.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "runtime/parallel.hpp"

namespace subspan {

template <class Item = int>
struct Groups {
  std::vector<int> starts;
  std::vector<Item> items;

  // list(add) calls add(group, item) for each item. It runs twice, and the items keep its order.
  template <class List>
  void fill(Index count, List&& list) {
    starts.assign(count + 2, 0);
    list([&](Index group, const Item&) { ++starts[group + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    items.resize(starts.back());
    list([&](Index group, const Item& item) { items[starts[group + 1]++] = item; });
    starts.pop_back();
  }

  Index size() const { return std::ssize(starts) - 1; }
  std::span<Item> operator[](Index group) {
    return {items.data() + starts[group], items.data() + starts[group + 1]};
  }
  std::span<const Item> operator[](Index group) const {
    return {items.data() + starts[group], items.data() + starts[group + 1]};
  }
};

// The indices that have each label below `count`, in rising order. A negative label is in no group.
template <class Labels>
Groups<> members_of(const Labels& labels, Index count) {
  Groups<> members;
  members.fill(count, [&](auto add) {
    for (int i = 0; i < std::ssize(labels); ++i) {
      if (labels[i] >= 0) add(labels[i], i);
    }
  });
  return members;
}

// Calls body(group), in parallel, for each group that has items.
template <class Body>
void for_each_group(const Groups<>& groups, Body&& body) {
  parallel_tasks(groups.size(), [&](Index group, int) {
    if (!groups[group].empty()) body(group);
  });
}

// The root of i in a forest where a root is its own parent. The path is halved on the way.
inline int root_of(std::vector<int>& parents, int i) {
  while (parents[i] != i) i = parents[i] = parents[parents[i]];
  return i;
}

// 0, 1, ..., count − 1
inline std::vector<int> first_indices(Index count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace subspan
