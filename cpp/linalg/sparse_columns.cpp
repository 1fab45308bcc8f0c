#include "linalg/sparse_columns.hpp"

#include <limits>
#include <stdexcept>

namespace subspan {
namespace {

void check_entries(Index count) {
  if (count > std::numeric_limits<int>::max()) {
    throw std::length_error("a sparse matrix has too many entries for 32-bit indices");
  }
}

}  // namespace

void allocate_entries(Sparse& matrix, Index count) {
  check_entries(count);
  matrix.resizeNonZeros(count);
  advise_huge_pages(matrix.innerIndexPtr(), count * sizeof(int));
  advise_huge_pages(matrix.valuePtr(), count * sizeof(double));
}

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
  check_entries(2 * offsets.back());  // So that its transpose can be added to it.
  Sparse matrix(rows, cols);
  allocate_entries(matrix, offsets.back());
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
