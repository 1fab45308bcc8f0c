#include "neighbours/cell_search.hpp"

#include "runtime/parallel.hpp"

namespace subspan::neighbours {

Index batch_size(Levels levels, Index queries, Index count) {
  const Index most = levels.size() == 1 ? 128 : std::min<Index>(2048, (1 << 18) / count);
  return std::max<Index>(32, std::min(most, queries / 16));
}

ViewOf<Key> CellSearch::nearest(Levels levels, const Points& queries, Index count, Index probes) {
  const Cells& cells = levels.front();
  const int n = int(queries.cols());
  probes = enough_probes(probes, count);
  if (probes < cells.size()) {
    const ViewOf<Key> probed = nearest(levels.subspan(1), queries, probes, kCentreProbes);
    shortlists_.reset(n, count);
    // The nearest cell goes first, as it sets a tight bound for the others.
    for (const auto& ranks : {std::pair<Index, Index>{0, 1}, {1, probes}}) {
      visitors_.fill(cells.size(), [&](auto add) {
        for (int j = 0; j < n; ++j) {
          for (Index rank = ranks.first; rank < ranks.second; ++rank)
            add(id_of(probed(rank, j)), j);
        }
      });
      for (Index cell = 0, next = 1; cell < cells.size(); cell = next++) {
        while (next < cells.size() && visitors_[next].empty()) ++next;
        scan_cell(cells, cell, next % cells.size(), queries, visitors_[cell], shortlists_);
      }
      poll();
    }
  } else {
    shortlists_.reset(n, count);
  }

  // Queries that are still short of points scan every cell.
  std::vector<int> lacking;
  for (int j = 0; j < n; ++j) {
    if (shortlists_.size(j) < count) shortlists_.clear(j), lacking.push_back(j);
  }
  for (Index cell = 0; cell < cells.size() && !lacking.empty(); ++cell) {
    scan_cell(cells, cell, (cell + 1) % cells.size(), queries, lacking, shortlists_);
    poll();
  }

  found_.resize(n * count);
  for (int j = 0; j < n; ++j) shortlists_.finish(j, &found_[j * count]);
  return {found_.data(), count, n};
}

ViewOf<Key> CellSearch::nearest(Levels levels, const Points& points, std::span<const int> columns,
                                Index count, Index probes) {
  const Index d = points.rows(), n = std::ssize(columns);
  gathered_.resize(d * n);
  for (Index j = 0; j < n; ++j) std::copy_n(points.col(columns[j]).data(), d, &gathered_[j * d]);
  return nearest(levels, {gathered_.data(), d, n}, count, probes);
}

std::vector<int> nearest_centres(Levels centres, const Points& points, std::span<const int> columns,
                                 Index probes) {
  const Index n = std::ssize(columns);
  std::vector<int> cells(n);
  PerThread<CellSearch> searches;
  parallel_blocks(n, batch_size(centres, n, 1), [&](Block block) {
    const ViewOf<Key> found = searches[block].nearest(
        centres, points, columns.subspan(block.begin, block.size), 1, probes);
    for (Index j = 0; j < block.size; ++j) cells[block.begin + j] = id_of(found(0, j));
  });
  return cells;
}

}  // namespace subspan::neighbours
