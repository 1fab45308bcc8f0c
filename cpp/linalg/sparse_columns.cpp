#include "linalg/sparse_columns.hpp"

#include <limits>
#include <stdexcept>

namespace subspan {

void ColumnWriter::append(std::span<const Entry> column) {
  const Index begin = std::ssize(entries);
  for (const Entry& entry : column) {
    if (entry.value != 0) entries.push_back(entry);
  }
  const auto by_index = [](const Entry& a, const Entry& b) { return a.index < b.index; };
  if (!std::is_sorted(entries.begin() + begin, entries.end(), by_index)) {
    std::sort(entries.begin() + begin, entries.end(), by_index);
  }
  ends.push_back(std::ssize(entries));
}

Sparse build_columns(Index rows, Index cols, Index block_size,
                     const std::function<void(Block, ColumnWriter&)>& fill) {
  std::vector<ColumnWriter> writers(block_count(cols, block_size));
  parallel_blocks(cols, block_size, [&](Block block) {
    ColumnWriter writer;
    fill(block, writer);
    writers[block.index] = std::move(writer);
  });
  std::vector<Index> offsets{0};
  for (const ColumnWriter& writer : writers) {
    offsets.push_back(offsets.back() + std::ssize(writer.entries));
  }
  if (offsets.back() > std::numeric_limits<int>::max() / 2) {
    throw std::length_error("a sparse matrix has too many entries for 32-bit indices");
  }
  Sparse matrix(rows, cols);
  matrix.resizeNonZeros(offsets.back());
  parallel_blocks(cols, block_size, [&](Block block) {
    const ColumnWriter writer = std::move(writers[block.index]);
    Index position = offsets[block.index];
    for (Index j = 0; j < block.size; ++j) {
      matrix.outerIndexPtr()[block.begin + j + 1] = int(position + writer.ends[j]);
    }
    for (const Entry& entry : writer.entries) {
      matrix.innerIndexPtr()[position] = entry.index;
      matrix.valuePtr()[position++] = entry.value;
    }
  });
  return matrix;
}

}  // namespace subspan
