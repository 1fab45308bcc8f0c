#pragma once

#include "linalg/types.hpp"

namespace subspan {

// The connected components of a symmetric graph, numbered from the largest. A node with no edge to
// another node belongs to none, and gets −1.
struct Components {
  Indices of_node;
  Index count = 0;
};

Components connected_components(const AnyView& graph);

}  // namespace subspan
