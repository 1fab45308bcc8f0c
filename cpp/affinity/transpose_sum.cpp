#include "affinity/transpose_sum.hpp"

#include <numeric>
#include <utility>

#include "linalg/sparse_columns.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

constexpr Index kColumnsPerTask = 4096;

struct Columns {
  const int *starts, *rows;
  const double* values;
};

struct Transpose {
  Indices starts, rows;
  Vector values;

  // A counting sort. Each task counts and places its own columns' entries, after those of the tasks
  // before it, so the result is the same however many there are.
  Transpose(const Columns& h, Index n)
      : starts(n + 1),
        rows(allocate_vector<int>(h.starts[n])),
        values(allocate_vector<double>(h.starts[n])) {
    const Index size = std::max(kColumnsPerTask, block_count(n, std::min(thread_count(), 8)));
    MatrixOf<int> next = MatrixOf<int>::Zero(n, block_count(n, size));
    parallel_blocks(n, size, [&](Block block) {
      int* counts = next.col(block.index).data();
      const int end = h.starts[block.end()];
      for (int at = h.starts[block.begin]; at < end; ++at) ++counts[h.rows[at]];
    });
    int total = 0;
    for (Index i = 0; i < n; ++i) {
      starts[i] = total;
      for (int& count : next.row(i)) total += std::exchange(count, total);
    }
    starts[n] = total;
    parallel_blocks(n, size, [&](Block block) {
      int* places = next.col(block.index).data();
      for (Index j = block.begin; j < block.end(); ++j) {
        for (int at = h.starts[j]; at < h.starts[j + 1]; ++at) {
          const int place = places[h.rows[at]]++;
          rows[place] = int(j);
          values[place] = h.values[at];
        }
      }
    });
  }
};

// Calls visit(row, sum) down column j of A + B.
template <class Visit>
void merge_column(const Columns& a, const Columns& b, Index j, Visit visit) {
  int p = a.starts[j], q = b.starts[j];
  const int a_end = a.starts[j + 1], b_end = b.starts[j + 1];
  while (p < a_end && q < b_end) {
    const int first = a.rows[p], second = b.rows[q];
    const bool in_a = first <= second, in_b = second <= first;
    const double own[] = {0, a.values[p]}, other[] = {0, b.values[q]};  // Faster than branches.
    visit(std::min(first, second), own[in_a] + other[in_b]);
    p += in_a;
    q += in_b;
  }
  for (; p < a_end; ++p) visit(a.rows[p], a.values[p]);
  for (; q < b_end; ++q) visit(b.rows[q], b.values[q]);
}

}  // namespace

Sparse transpose_sum(const SparseView& pattern, const Vector& values) {
  const Index n = pattern.cols();
  const Columns half{pattern.outerIndexPtr(), pattern.innerIndexPtr(), values.data()};
  const Transpose stored(half, n);
  const Columns transposed{stored.starts.data(), stored.rows.data(), stored.values.data()};

  Sparse sum(n, n);
  int* starts = sum.outerIndexPtr();
  parallel_for(n, kColumnsPerTask, [&](Index j) {
    int count = 0;
    merge_column(half, transposed, j, [&](int, double) { ++count; });
    starts[j + 1] = count;
  });
  allocate_entries(sum, std::accumulate(starts, starts + n + 1, Index(0)));
  std::partial_sum(starts, starts + n + 1, starts);
  int* rows = sum.innerIndexPtr();
  double* sums = sum.valuePtr();
  parallel_for(n, kColumnsPerTask, [&](Index j) {
    int at = starts[j];
    merge_column(half, transposed, j, [&](int row, double value) {
      rows[at] = row;
      sums[at++] = value;
    });
  });
  if ((values.array() == 0).any()) sum.prune(0.0);
  return sum;
}

}  // namespace subspan
