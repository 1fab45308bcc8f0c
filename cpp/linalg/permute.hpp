#pragma once

#include "linalg/sparse_columns.hpp"

namespace subspan {

// The graph whose node i is node order[i].
inline Sparse permuted(const SparseView& graph, const Indices& order) {
  const Index n = graph.cols();
  Indices rank(n);
  rank(order) = Indices::LinSpaced(n, 0, int(n) - 1);
  return build_columns(n, n, 4096, [&](Block block, ColumnWriter& writer) {
    std::vector<Entry> column;
    for (Index j = block.begin; j < block.end(); ++j) {
      column.clear();
      for (SparseView::InnerIterator edge(graph, order[j]); edge; ++edge) {
        column.push_back({rank[edge.index()], edge.value()});
      }
      writer.append(column);
    }
  });
}

}  // namespace subspan
