// The systems are too small for LAPACK, so each lane of a vector solves that of another sample.
#include "representation/local_kernel_lsr.hpp"

#include <stdexcept>

#include "linalg/decay.hpp"
#include "linalg/sparse_columns.hpp"
#include "neighbours/shortlists.hpp"
#include "neighbours/sparse_distances.hpp"
#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// The features that are gathered at once, so that they stay in the first cache.
constexpr Index kFeatures = 16;
constexpr Index kTile = 4;
// Beyond this, exp(−x) is subnormal.
constexpr double kTargetCutoff = 700;

// A neighbourhood has `size` members: the neighbours, and last the sample. A lower triangle over
// them, packed by rows, holds first their squared distances, then [K + λI; kᵀ], then [L; (L⁻¹k)ᵀ].
struct Workspace {
  Vector triangle, features;
  std::vector<int> members;  // For each lane in turn.
  neighbours::SparseDistances sparse;
};

template <class W>
class Systems {
 public:
  static constexpr Index kLanes = W::value / sizeof(double);
  using Pack = typename Packed<double, kLanes>::Type;

  SUBSPAN_INLINE Systems(Workspace& space, Index size)
      : space_(space), size_(size), padded_(block_count(size, kTile) * kTile) {
    space.triangle.setZero(padded_ * (padded_ + 1) / 2 * kLanes);
    if (space.features.size() == 0) space.features.setZero(padded_ * kFeatures * kLanes);
    triangle_ = reinterpret_cast<Pack*>(space.triangle.data());
  }

  // Sums of squared differences are accurate at any offset, and a huge member spoils only its own.
  template <class T>
  SUBSPAN_INLINE void measure(const ViewOf<T>& x) {
    Pack* const features = reinterpret_cast<Pack*>(space_.features.data());
    for (Index first = 0; first < x.rows(); first += kFeatures) {
      const Index length = std::min(kFeatures, x.rows() - first);
      for (Index a = 0; a < size_; ++a) {
        const T* values[kLanes];
        for (Index lane = 0; lane < kLanes; ++lane) {
          values[lane] = x.data() + member(lane, a) * x.rows() + first;
        }
        for (Index i = 0; i < length; ++i) {
          Pack lanes = {};
          SUBSPAN_UNROLL(8)
          for (Index lane = 0; lane < kLanes; ++lane) lanes[lane] = values[lane][i];
          features[a * kFeatures + i] = lanes;
        }
      }
      for (Index a = 0; a < padded_; a += kTile) {
        for (Index b = 0; b <= a; b += kTile) add_tile(features, a, b, length);
      }
      if (first % 1024 == 1024 - kFeatures) poll();
    }
  }

  SUBSPAN_INLINE void measure(const SparseView& x) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      for (Index a = 1; a < size_; ++a) {
        space_.sparse.measure_from(x, member(lane, a));
        for (Index b = 0; b < a; ++b) row(a)[b][lane] = space_.sparse.to(x, member(lane, b));
      }
      poll();
    }
  }

  SUBSPAN_INLINE void solve(const KernelLsrOptions& options) {
    const Index count = size_ - 1;
    apply_kernel(row(0), row(count), 1 / options.width, kKernelCutoff);
    apply_kernel(row(count), row(size_), 1 / options.width, kTargetCutoff);
    // A ridge above the rounding of K keeps the pivots positive among copies.
    factor(std::max(options.lambda, 1e-13 * double(count)));
    Pack* const code = row(count);
    for (Index a = count - 1; a >= 0; --a) {
      const Pack weight = code[a] *= row(a)[a];
      for (Index b = 0; b < a; ++b) code[b] -= weight * row(a)[b];
    }
  }

  SUBSPAN_INLINE double coefficient(Index lane, Index a) const { return row(size_ - 1)[a][lane]; }

 private:
  SUBSPAN_INLINE Pack* row(Index a) const { return triangle_ + a * (a + 1) / 2; }
  SUBSPAN_INLINE Index member(Index lane, Index a) const {
    return space_.members[lane * size_ + a];
  }

  SUBSPAN_INLINE void add_tile(const Pack* features, Index a, Index b, Index length) {
    // With 16 registers, the tile goes in two halves.
    constexpr Index kRows = W::value == 64 ? kTile : kTile / 2;
    for (Index top = a; top < a + kTile; top += kRows) {
      Pack sums[kRows][kTile] = {};
      for (Index i = 0; i < length; ++i) {
        SUBSPAN_UNROLL(4)
        for (Index p = 0; p < kRows; ++p) {
          SUBSPAN_UNROLL(4)
          for (Index q = 0; q < kTile; ++q) {
            const Pack gap =
                features[(top + p) * kFeatures + i] - features[(b + q) * kFeatures + i];
            sums[p][q] += gap * gap;
          }
        }
      }
      SUBSPAN_UNROLL(4)
      for (Index p = 0; p < kRows; ++p) {
        SUBSPAN_UNROLL(4)
        for (Index q = 0; q < kTile; ++q) {
          if (b + q < top + p) row(top + p)[b + q] += sums[p][q];
        }
      }
    }
  }

  SUBSPAN_INLINE static void apply_kernel(Pack* begin, Pack* end, double rate, double cutoff) {
    double* const values = reinterpret_cast<double*>(begin);
    const Index count = (end - begin) * kLanes;
#pragma omp simd
    for (Index i = 0; i < count; ++i)
      values[i] = decay(values[i] > 0 ? values[i] * rate : 0, cutoff);
  }

  // Cholesky's method by columns. The diagonal is left as its reciprocal.
  SUBSPAN_INLINE void factor(double ridge) {
    for (Index b = 0; b < size_ - 1; ++b) {
      Pack* const own = row(b);
      Pack pivot = own[b] + ridge;
      for (Index i = 0; i < b; ++i) pivot -= own[i] * own[i];
      double* const inverse = reinterpret_cast<double*>(own + b);
      Packed<double, kLanes>::raise_to(pivot, ridge);
      own[b] = pivot;
#pragma omp simd
      for (Index lane = 0; lane < kLanes; ++lane) inverse[lane] = 1 / std::sqrt(inverse[lane]);
      Index a = b + 1;
      for (; a + kTile <= size_; a += kTile) eliminate<kTile>(a, b);
      for (; a < size_; ++a) eliminate<1>(a, b);
      if (b % 64 == 63) poll();
    }
  }

  template <Index Rows>
  SUBSPAN_INLINE void eliminate(Index a, Index b) {
    const Pack* const own = row(b);
    Pack sums[Rows] = {};
    for (Index i = 0; i < b; ++i) {
      SUBSPAN_UNROLL(4)
      for (Index p = 0; p < Rows; ++p) sums[p] += row(a + p)[i] * own[i];
    }
    SUBSPAN_UNROLL(4)
    for (Index p = 0; p < Rows; ++p) row(a + p)[b] = (row(a + p)[b] - sums[p]) * own[b];
  }

  Workspace& space_;
  Index size_, padded_;
  Pack* triangle_;
};

// Writes each column's neighbours in rising order, as the sparse matrix needs them.
void write_pattern(const ViewOf<int>& lists, Block block, Sparse& c) {
  const Index count = lists.rows();
  std::vector<neighbours::Key> keys(count + 8), sorted(count + 8);
  for (Index j = block.begin; j < block.end(); ++j) {
    for (Index a = 0; a < count; ++a) keys[a] = (neighbours::Key(lists(a, j)) << 32) + a;
    neighbours::sort_keys(std::span(keys).first(count), sorted.data());
    int previous = -1;
    for (Index a = 0; a < count; ++a) {
      const int other = int(sorted[a] >> 32);
      if (other <= previous || other >= lists.cols() || other == j) {
        throw std::invalid_argument("a sample's neighbours must be distinct other samples");
      }
      c.innerIndexPtr()[j * count + a] = previous = other;
    }
    c.outerIndexPtr()[j + 1] = int((j + 1) * count);
  }
}

template <class X>
void solve_block(const X& x, Index count, const KernelLsrOptions& options, Block block,
                 Workspace& space, Sparse& c) {
  vectorised([&](auto width) SUBSPAN_INLINE {
    constexpr Index kLanes = Systems<decltype(width)>::kLanes;
    space.members.resize(kLanes * (count + 1));
    for (Index first = block.begin; first < block.end(); first += kLanes) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        const Index j = std::min(first + lane, block.end() - 1);
        *std::copy_n(c.innerIndexPtr() + j * count, count, &space.members[lane * (count + 1)]) =
            int(j);
      }
      Systems<decltype(width)> systems(space, count + 1);
      systems.measure(x);
      systems.solve(options);
      for (Index lane = 0; lane < std::min(kLanes, block.end() - first); ++lane) {
        double* const values = c.valuePtr() + (first + lane) * count;
        for (Index a = 0; a < count; ++a) values[a] = systems.coefficient(lane, a);
      }
    }
  });
}

}  // namespace

Sparse local_kernel_lsr(const AnyView& x, const ViewOf<int>& neighbours,
                        const KernelLsrOptions& options) {
  const Index n = shape_of(x).samples, count = neighbours.rows();
  if (neighbours.cols() != n) throw std::invalid_argument("each sample needs a list of neighbours");
  Sparse c(n, n);
  if (count == 0) return c;
  allocate_entries(c, n * count);
  PerThread<Workspace> spaces;
  std::atomic<bool> has_zeros = false;
  parallel_blocks(n, 128, [&](Block block) {
    write_pattern(neighbours, block, c);
    std::visit([&](const auto& m) { solve_block(m, count, options, block, spaces[block], c); }, x);
    const View values(c.valuePtr() + block.begin * count, count, block.size);
    if ((values.array() == 0).any()) has_zeros = true;
  });
  if (has_zeros) c.prune([](Index, Index, double value) { return value != 0; });
  return c;
}

}  // namespace subspan
