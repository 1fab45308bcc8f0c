// Builds a sparse matrix from blocks of columns that are computed in parallel.
#pragma once

#include <span>
#include <vector>

#include "linalg/types.hpp"
#include "runtime/parallel.hpp"

namespace subspan {

// Makes room for `count` uninitialised entries, or throws if 32-bit indices cannot reach them.
void allocate_entries(Sparse& matrix, Index count);

struct Entry {
  int index;
  double value;
};

// The consecutive columns of one block.
struct ColumnWriter {
  std::vector<Entry> entries;
  std::vector<Index> ends;

  // Adds the next column. Its entries may come in any order; zeros are dropped.
  void append(std::span<const Entry> column);
};

// fill(block, writer) appends each column of the block in order.
Sparse build_columns(Index rows, Index cols, Index block_size,
                     const std::function<void(Block, ColumnWriter&)>& fill);

template <class T>
Sparse sparse_from_dense(const ViewOf<T>& dense) {
  return build_columns(dense.rows(), dense.cols(), grain(dense.rows()),
                       [&](Block block, ColumnWriter& writer) {
                         std::vector<Entry> column;
                         for (Index j = block.begin; j < block.end(); ++j) {
                           column.clear();
                           for (int i = 0; i < dense.rows(); ++i) {
                             if (dense(i, j) != 0) column.push_back({i, dense(i, j)});
                           }
                           writer.append(column);
                         }
                       });
}

}  // namespace subspan
