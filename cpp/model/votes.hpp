// What a sample's links to labelled samples say about its own label.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// For each column of links, the label with the most weight, or −1 if it has none.
Indices vote(const SparseView& links, const Indices& labels);

// For each column, max(own − rival, 0) / (own + rival), or 0 if it has no weight. `own` is its
// weight on the label that it has, and `rival` its largest weight on another. With `skip_diagonal`,
// a sample's link to itself does not count.
Vector vote_margins(const AnyView& links, const Indices& labels, const Indices& own_labels,
                    bool skip_diagonal);

}  // namespace subspan
