#include "neighbours/cells.hpp"

#include <utility>

#include "neighbours/tiles.hpp"
#include "runtime/parallel.hpp"

namespace subspan::neighbours {
namespace {

// Hands out the panels of a cell in turn, and then stays on the last.
struct Upcoming {
  const float *next, *last;
  Index stride;
  SUBSPAN_INLINE const float* take() {
    return std::exchange(next, next < last ? next + stride : next);
  }
};

template <Index Queries, Index Panels, class W>
SUBSPAN_INLINE inline void scan_tile(W width, const float* panels, const int* ids,
                                     const Points& queries, const int* visitors,
                                     Shortlists& shortlists, Upcoming& upcoming) {
  const float* rows[Queries];
  for (Index q = 0; q < Queries; ++q) rows[q] = queries.data() + visitors[q] * queries.rows();
  alignas(64) float distances[Queries][Panels * kLanes];
  pair_tile<Pairing::kSquaredDistance, Queries, Panels>(width, rows, panels, queries.rows(),
                                                        distances, upcoming.take());
  for (Index q = 0; q < Queries; ++q) {
    shortlists.offer<Panels>(width, visitors[q], distances[q], ids);
  }
}

// Scans `count` panels, which are at most Panels.
template <Index Panels, class W>
SUBSPAN_INLINE inline void scan_panels(W width, Index count, const float* panels, const int* ids,
                                       const Points& queries, std::span<const int> visitors,
                                       Shortlists& shortlists, Upcoming& upcoming) {
  if constexpr (Panels > 1) {
    if (count < Panels) {
      return scan_panels<Panels - 1>(width, count, panels, ids, queries, visitors, shortlists,
                                     upcoming);
    }
  }
  Index q = 0;
  for (; q + kTileQueries<W> <= std::ssize(visitors); q += kTileQueries<W>) {
    scan_tile<kTileQueries<W>, Panels>(width, panels, ids, queries, &visitors[q], shortlists,
                                       upcoming);
  }
  for (; q < std::ssize(visitors); ++q) {
    scan_tile<1, Panels>(width, panels, ids, queries, &visitors[q], shortlists, upcoming);
  }
}

}  // namespace

Cells pack_cells(const Points& points, std::span<const int> columns, Groups<>& members) {
  const Index d = points.rows();
  std::vector<int> starts{0};
  for (Index cell = 0; cell < members.size(); ++cell) {
    starts.push_back(starts.back() + int(block_count(std::ssize(members[cell]), kLanes)));
  }
  std::vector<int> ids(starts.back() * kLanes, -1);
  for (Index cell = 0; cell < members.size(); ++cell) {
    std::ranges::copy(members[cell], ids.begin() + starts[cell] * kLanes);
  }
  MatrixOf<float> panels = allocate<float>(kLanes, starts.back() * d);
  parallel_for(starts.back(), grain(kLanes * d / 4), [&](Index panel) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      auto coordinates = panels.row(lane).segment(panel * d, d);
      if (const int id = ids[panel * kLanes + lane]; id >= 0) {
        coordinates = points.col(columns[id]);
      } else {
        coordinates.setConstant(std::numeric_limits<float>::quiet_NaN());
      }
    }
  });
  return {Shared<int>::own(std::move(starts)), Shared<int>::own(std::move(ids)),
          Shared<float>::own(std::move(panels))};
}

Cells pack_one_cell(const Points& points, std::span<const int> columns) {
  Groups<> members{{0, int(columns.size())}, first_indices(std::ssize(columns))};
  return pack_cells(points, columns, members);
}

void scan_cell(const Cells& cells, Index cell, Index next_cell, const Points& queries,
               std::span<const int> visitors, Shortlists& shortlists) {
  vectorised([&](auto width) SUBSPAN_INLINE {
    constexpr Index kPanels = kTilePanels<decltype(width)>;
    const Index stride = kLanes * queries.rows();
    const Index last = std::max(cells.starts[next_cell], cells.starts[next_cell + 1] - 1);
    Upcoming upcoming{cells.panels.data() + cells.starts[next_cell] * stride,
                      cells.panels.data() + last * stride, stride};
    Index work = 0;
    for (Index panel = cells.starts[cell], end = cells.starts[cell + 1]; panel < end;) {
      // Tiles are of even sizes, because one of a single panel waits for its own sums.
      const Index count = block_count(end - panel, block_count(end - panel, kPanels));
      scan_panels<kPanels>(width, count, &cells.panels[panel * stride], &cells.ids[panel * kLanes],
                           queries, visitors, shortlists, upcoming);
      panel += count;
      if ((work += std::ssize(visitors) * queries.rows()) > 1 << 16) work = 0, poll();
    }
  });
}

}  // namespace subspan::neighbours
