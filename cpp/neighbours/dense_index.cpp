#include "neighbours/dense_index.hpp"

#include "neighbours/content_order.hpp"
#include "neighbours/partition.hpp"
#include "neighbours/sketch.hpp"
#include "runtime/parallel.hpp"

namespace subspan::neighbours {
namespace {

// An index for unknown queries is calibrated on this many neighbours, and no search on more.
constexpr Index kUsualCount = 30;

struct Built {
  DenseIndex index;
  FramedPoints points;
  std::vector<int> columns;  // The column of `points` for each id.
};

Built build(const AnyView& x, Index count, bool exact) {
  const Index n = shape_of(x).samples;
  Frame frame = fit_frame(x, !exact && n > kMostExact);
  FramedPoints points = to_points(frame, x);
  Groups<> copies = content_order(Points(points));
  std::vector<int> columns = leaders(copies);
  std::vector<Cells> levels = partition(points, columns, exact ? n : kMostExact);
  const Index probes = calibrate_probes(levels, points, columns, count);
  return {{std::move(frame), Shared<int>::own(std::move(copies.starts)),
           Shared<int>::own(std::move(copies.items)), std::move(levels), probes},
          std::move(points),
          std::move(columns)};
}

template <class T>
double squared_distance(const T* a, const Vector& b) {
  return vectorised([a, b = b.data(), d = b.size()](auto) SUBSPAN_INLINE {
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (Index i = 0; i < d; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
  });
}

// Searches for points, and turns the ids that it finds into samples.
class Search {
 public:
  Search(const DenseIndex& index, const AnyView& x, const AnyView& queries, Index count,
         bool skips_own)
      : index_(index), x_(x), queries_(queries), skips_own_(skips_own) {
    const bool is_sketch = index.frame.is_sketch();
    samples_ = (is_sketch ? sketch_candidates(count) : count) + skips_own;
    samples_ = std::min(samples_, std::ssize(index.copies));
    ids_ = std::min(samples_, std::ssize(index.copy_starts) - 1);
    // Four times the neighbours lie in about twice the cells.
    const double growth = std::sqrt(std::max(1.0, double(count) / kUsualCount));
    probes_ = enough_probes(Index(growth * double(index.probes)), ids_);
    answers_ = allocate_answers(count, shape_of(queries).samples,
                                !is_sketch && probes_ >= index.levels.front().size());
  }

  // Searches for these columns of `points`. The i-th answers the queries that served(i) lists.
  template <class Served>
  Neighbours run(const Points& points, std::span<const int> columns, Served served) && {
    const Index n = std::ssize(columns);
    PerThread<CellSearch> searches;
    parallel_blocks(n, batch_size(index_.levels, n, ids_), [&](Block block) {
      const ViewOf<Key> found = searches[block].nearest(
          index_.levels, points, columns.subspan(block.begin, block.size), ids_, probes_);
      std::vector<Candidate> candidates(samples_);
      for (Index j = 0; j < block.size; ++j) {
        expand(found.col(j).data(), candidates);
        for (const int query : served(block.begin + j)) {
          if (index_.frame.is_sketch()) measure(query, candidates);
          answer(answers_, query, candidates, skips_own_ ? query : -1);
        }
      }
    });
    return std::move(answers_);
  }

 private:
  void expand(const Key* key, std::span<Candidate> candidates) const {
    const double unit = 1 / index_.frame.scale;
    const bool has_copies = index_.copy_starts.size() <= index_.copies.size();
    for (Index i = 0; i < samples_; ++key) {
      const int id = id_of(*key), end = has_copies ? index_.copy_starts[id + 1] : id + 1;
      for (int k = has_copies ? index_.copy_starts[id] : id; k < end && i < samples_; ++k) {
        candidates[i++] = {distance_of(*key) * unit * unit, index_.copies[k]};
      }
    }
  }

  // Replaces the sketch's distances with the samples' own.
  void measure(int query, std::span<Candidate> candidates) const {
    Vector own, other;
    read_sample(queries_, query, own);
    for (Candidate& candidate : candidates) {
      const Overloaded distance{
          [&](const SparseView&) {
            read_sample(x_, candidate.sample, other);
            return squared_distance(other.data(), own);
          },
          [&](const auto& x) { return squared_distance(x.col(candidate.sample).data(), own); }};
      candidate.squared_distance = std::visit(distance, x_);
    }
    sort_candidates(candidates);
    poll();
  }

  const DenseIndex& index_;
  const AnyView &x_, &queries_;
  bool skips_own_;
  Index samples_, ids_, probes_;
  Neighbours answers_;
};

// The cells, with those side by side whose centres share a cell. A batch of queries in this order
// visits few cells, and each many times.
std::vector<int> cells_in_order(Levels levels) {
  if (levels.size() == 1) return {0};
  std::vector<int> cells(levels[1].ids.begin(), levels[1].ids.end());
  std::erase(cells, -1);
  return cells;
}

}  // namespace

DenseIndex dense_index(const AnyView& x) { return build(x, kUsualCount, false).index; }

Neighbours query(const DenseIndex& index, const AnyView& x, const AnyView& queries, Index count) {
  const FramedPoints points = to_points(index.frame, queries);
  const Levels levels = index.levels;
  std::vector<int> order = first_indices(points.cols());
  if (levels.size() > 1 && points.cols() > 2 * levels.front().size()) {
    const std::vector<int> cell_of = nearest_centres(levels.subspan(1), points, order, 1);
    Groups<> members = members_of(cell_of, levels.front().size());
    auto next = order.begin();
    for (const int cell : cells_in_order(levels)) next = std::ranges::copy(members[cell], next).out;
  }
  return Search(index, x, queries, count, false).run(points, order, [&](Index i) {
    return std::span(&order[i], 1);
  });
}

Neighbours dense_neighbours(const AnyView& x, Index count, bool exact) {
  const Built built = build(x, std::min(count, kUsualCount), exact);
  const DenseIndex& index = built.index;
  std::vector<int> ids, columns;
  for (const int cell : cells_in_order(index.levels)) {
    for (const int id : index.levels.front().lanes(cell)) {
      if (id >= 0) ids.push_back(id), columns.push_back(built.columns[id]);
    }
  }
  return Search(index, x, x, count, true).run(built.points, columns, [&](Index i) {
    const int* starts = &index.copy_starts[ids[i]];
    return index.copies.subspan(starts[0], starts[1] - starts[0]);
  });
}

}  // namespace subspan::neighbours
