// Points that are stored cell by cell, so that queries scan a cell as a few dense tiles.
#pragma once

#include "linalg/groups.hpp"
#include "linalg/types.hpp"
#include "neighbours/shared.hpp"
#include "neighbours/shortlists.hpp"

namespace subspan::neighbours {

using Points = ViewOf<float>;

// Points stay finite, so a distance may be infinite but is never NaN.
SUBSPAN_INLINE inline float clipped(float value) {
  constexpr float kLargest = 1e38f;
  value = value < kLargest ? value : kLargest;
  return value > -kLargest ? value : -kLargest;
}

struct Cells {
  Shared<int> starts;    // The first panel of each cell.
  Shared<int> ids;       // 16 for each panel. A cell's spare lanes have −1,
  Shared<float> panels;  // and coordinates that are NaN.

  Index size() const { return std::ssize(starts) - 1; }
  std::span<const int> lanes(Index cell) const {
    return ids.subspan(starts[cell] * kLanes, (starts[cell + 1] - starts[cell]) * kLanes);
  }
};

// The point with id i is column columns[i], and `members` lists the ids in each cell.
Cells pack_cells(const Points& points, std::span<const int> columns, Groups<>& members);
Cells pack_one_cell(const Points& points, std::span<const int> columns);

// Offers a cell's points to the shortlists of the visiting queries, and prefetches the next cell.
void scan_cell(const Cells& cells, Index cell, Index next_cell, const Points& queries,
               std::span<const int> visitors, Shortlists& shortlists);

}  // namespace subspan::neighbours
