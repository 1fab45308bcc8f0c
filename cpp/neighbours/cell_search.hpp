// Searches the cells whose centres are nearest to a query. The centres are found in the same way,
// one level up, so the cost of a query grows with the logarithm of the number of points.
#pragma once

#include "neighbours/cells.hpp"

namespace subspan::neighbours {

// Level i + 1 holds the centres of level i's cells. The last level is a single cell.
using Levels = std::span<const Cells>;

inline constexpr Index kCellSize = 96;
// The cells to scan in a search among centres.
inline constexpr Index kCentreProbes = 10;

// `probes`, or more if so few cells would hardly hold `count` points.
inline Index enough_probes(Index probes, Index count) {
  return std::max(probes, 4 * count / kCellSize);
}

// How many queries to search at once. More of them share more of each cell's loading.
Index batch_size(Levels levels, Index queries, Index count);

// One thread's buffers. A query's answer does not depend on the rest of its batch.
class CellSearch {
 public:
  // Column j of the result holds the `count` nearest points that query j finds in `probes` cells.
  // There must be that many points in all. The result lasts until the next call.
  ViewOf<Key> nearest(Levels levels, const Points& queries, Index count, Index probes);

  // The same for some columns of `points`.
  ViewOf<Key> nearest(Levels levels, const Points& points, std::span<const int> columns,
                      Index count, Index probes);

 private:
  Shortlists shortlists_;
  Groups<> visitors_;
  std::vector<Key> found_;
  std::vector<float> gathered_;
};

// The cell of each of some columns, given the levels of the centres.
std::vector<int> nearest_centres(Levels centres, const Points& points, std::span<const int> columns,
                                 Index probes);

}  // namespace subspan::neighbours
