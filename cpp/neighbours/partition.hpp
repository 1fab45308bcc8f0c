// Divides points into cells, and measures how many of them a query must scan. In both functions,
// `columns` lists the points in an order that is as good as random.
#pragma once

#include "neighbours/cell_search.hpp"

namespace subspan::neighbours {

// The levels of a search: k-means cells, or one cell if there are at most `most_in_one` points.
std::vector<Cells> partition(const Points& points, std::span<const int> columns, Index most_in_one);

// The fewest probes with which a sample of the points finds nearly all of its `count` neighbours,
// within a budget that keeps the search of all points near-linear.
Index calibrate_probes(Levels levels, const Points& points, std::span<const int> columns,
                       Index count);

}  // namespace subspan::neighbours
