#include "affinity/thinning.hpp"

#include "neighbours/largest_products.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

constexpr Index kShortColumn = 64;

// The entries of a short column that fewer than `count` others beat. Counting takes no branch, and
// leaves them in order.
void keep_by_rank(std::vector<Entry>& column, const Selection& selection) {
  const int size = int(column.size());
  double keys[kShortColumn];
  for (int i = 0; i < size; ++i) keys[i] = selection.key(column[i].value);
  const Index kept = vectorised([&, entries = column.data()](auto) SUBSPAN_INLINE {
    Index next = 0;
    for (int i = 0; i < size; ++i) {
      Index rank = 0;
#pragma omp simd reduction(+ : rank)
      for (Index j = 0; j < size; ++j)
        rank += (keys[j] > keys[i]) | ((keys[j] == keys[i]) & (j < i));
      entries[next] = entries[i];
      next += rank < selection.count;
    }
    return next;
  });
  column.resize(kept);
}

struct Workspace {
  TopK selector;
  std::vector<Entry> column;
};

template <class T>
std::span<const Entry> largest(const ViewOf<T>& c, Index j, const Selection& selection,
                               Index skipped, Workspace& work) {
  work.selector.reset(selection, skipped);
  work.selector.offer(0, c.col(j).data(), c.rows());
  return work.selector.finish();
}

std::span<const Entry> largest(const SparseView& c, Index j, const Selection& selection,
                               Index skipped, Workspace& work) {
  work.column.resize(c.col(j).nonZeros());
  Index size = 0;
  for (SparseView::InnerIterator entry(c, j); entry; ++entry) {
    work.column[size] = {entry.index(), entry.value()};
    size += int(selection.key(entry.value()) > selection.floor) & int(entry.index() != skipped);
  }
  work.column.resize(size);
  if (size <= kShortColumn) {
    if (size > selection.count) keep_by_rank(work.column, selection);
    return work.column;
  }
  work.selector.reset(selection, skipped);
  for (const Entry& entry : work.column) work.selector.offer(entry.index, entry.value);
  return work.selector.finish();
}

template <class Stored>
Sparse top_of(const Stored& c, const Selection& selection, bool skip_diagonal) {
  Progress progress(c.cols());
  PerThread<Workspace> workspaces;
  const Index block_size = std::clamp<Index>(c.cols() / 8, 128, 1024);
  return build_columns(c.rows(), c.cols(), block_size, [&](Block block, ColumnWriter& writer) {
    for (Index j = block.begin; j < block.end(); ++j) {
      writer.append(largest(c, j, selection, skip_diagonal ? j : -1, workspaces[block]));
    }
    progress.advance(block.size);
  });
}

template <class T>
Sparse top_of(const FactoredView<T>& c, const Selection& selection, bool skip_diagonal) {
  if (c.atoms.size() == 0) return Sparse(c.atoms.cols(), c.codes.cols());
  return largest_products(c, selection, skip_diagonal);
}

}  // namespace

Sparse top_k(const Coefficients& c, const Selection& selection, bool skip_diagonal) {
  return std::visit([&](const auto& m) { return top_of(m, selection, skip_diagonal); }, c);
}

}  // namespace subspan
