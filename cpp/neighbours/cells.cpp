#include "neighbours/cells.hpp"

#include "neighbours/tiles.hpp"
#include "runtime/parallel.hpp"

namespace subspan::neighbours {
namespace {

template <Index Queries, Index Panels, class W>
SUBSPAN_INLINE inline void scan_tile(W width, const float* panels, const int* ids,
                                     const Points& queries, const int* visitors,
                                     Shortlists& shortlists) {
  const float* rows[Queries];
  for (Index q = 0; q < Queries; ++q) rows[q] = queries.data() + visitors[q] * queries.rows();
  alignas(64) float distances[Queries][Panels * kLanes];
  pair_tile<Pairing::kSquaredDistance, Queries, Panels>(width, rows, panels, queries.rows(),
                                                        distances);
  for (Index q = 0; q < Queries; ++q) {
    shortlists.offer<Panels>(width, visitors[q], distances[q], ids);
  }
}

// Scans `count` panels, which are at most Panels.
template <Index Panels, class W>
SUBSPAN_INLINE inline void scan_panels(W width, Index count, const float* panels, const int* ids,
                                       const Points& queries, std::span<const int> visitors,
                                       Shortlists& shortlists) {
  if constexpr (Panels > 1) {
    if (count < Panels) {
      return scan_panels<Panels - 1>(width, count, panels, ids, queries, visitors, shortlists);
    }
  }
  Index q = 0;
  for (; q + kTileQueries<W> <= std::ssize(visitors); q += kTileQueries<W>) {
    scan_tile<kTileQueries<W>, Panels>(width, panels, ids, queries, &visitors[q], shortlists);
  }
  for (; q < std::ssize(visitors); ++q) {
    scan_tile<1, Panels>(width, panels, ids, queries, &visitors[q], shortlists);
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

void scan_cell(const Cells& cells, Index cell, const Points& queries, std::span<const int> visitors,
               Shortlists& shortlists) {
  vectorised([&](auto width) SUBSPAN_INLINE {
    constexpr Index kPanels = kTilePanels<decltype(width)>;
    Index work = 0;
    for (Index panel = cells.starts[cell], end = cells.starts[cell + 1]; panel < end;) {
      // Tiles are of even sizes, because one of a single panel waits for its own sums.
      const Index count = block_count(end - panel, block_count(end - panel, kPanels));
      scan_panels<kPanels>(width, count, &cells.panels[panel * kLanes * queries.rows()],
                           &cells.ids[panel * kLanes], queries, visitors, shortlists);
      panel += count;
      if ((work += std::ssize(visitors) * queries.rows()) > 1 << 16) work = 0, poll();
    }
  });
}

}  // namespace subspan::neighbours
