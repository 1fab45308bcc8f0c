#pragma once

#include "linalg/groups.hpp"
#include "linalg/types.hpp"
#include "runtime/parallel.hpp"

namespace subspan {

// Each cluster's samples, in rising order. A negative label belongs to none.
inline Groups<> members_of(const Indices& labels, Index count) {
  Groups<> clusters;
  clusters.fill(count, [&](auto add) {
    for (int i = 0; i < labels.size(); ++i) {
      if (labels[i] >= 0) add(labels[i], i);
    }
  });
  return clusters;
}

// Calls body(c) for each cluster that has members. A single cluster has all threads to itself.
template <class Body>
void for_each_cluster(const Groups<>& clusters, Body&& body) {
  const auto task = [&](Index c, int) {
    if (!clusters[c].empty()) body(c);
  };
  clusters.size() == 1 ? task(0, 0) : parallel_tasks(clusters.size(), task);
}

}  // namespace subspan
