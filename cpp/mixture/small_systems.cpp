#include "mixture/small_systems.hpp"

#include <cmath>
#include <vector>

#include "runtime/simd.hpp"

namespace subspan {
namespace {

// Two or more registers, so that a dependent chain of products does not stall.
constexpr Index kLanes = 16;

// The same entry of kLanes systems. Each operation on it is a loop over the lanes.
struct alignas(64) Lanes {
  double at[kLanes];
};

// start + sign Σ a[k] b[k]
SUBSPAN_INLINE inline Lanes add_products(Lanes start, double sign, const Lanes* a, const Lanes* b,
                                         Index count) {
  Lanes sum{};
  for (Index k = 0; k < count; ++k) {
#pragma omp simd
    for (Index l = 0; l < kLanes; ++l) sum.at[l] += a[k].at[l] * b[k].at[l];
  }
#pragma omp simd
  for (Index l = 0; l < kLanes; ++l) start.at[l] += sign * sum.at[l];
  return start;
}

SUBSPAN_INLINE inline Lanes times(Lanes a, const Lanes& b) {
#pragma omp simd
  for (Index l = 0; l < kLanes; ++l) a.at[l] *= b.at[l];
  return a;
}

// A = L Lᵀ in place, with the reciprocals of L's diagonal. b becomes L⁻¹b.
SUBSPAN_INLINE inline void factor(Lanes* a, Lanes* b, Index side) {
  for (Index i = 0; i < side; ++i) {
    Lanes* row = a + packed_size(i);
    for (Index j = 0; j < i; ++j) {
      const Lanes* above = a + packed_size(j);
      row[j] = times(add_products(row[j], -1, row, above, j), above[j]);
    }
    const Lanes pivot = add_products(row[i], -1, row, row, i);
#pragma omp simd
    for (Index l = 0; l < kLanes; ++l) {
      const double least = 1e-14 * row[i].at[l];  // Below this, a pivot is rounding.
      row[i].at[l] = 1 / std::sqrt(pivot.at[l] > least ? pivot.at[l] : least);
    }
    b[i] = times(add_products(b[i], -1, row, b, i), row[i]);
  }
}

// Column j of L⁻¹ goes to inverse[j side + i], for i ≥ j.
SUBSPAN_INLINE inline void invert(const Lanes* lower, Index side, Lanes* inverse) {
  for (Index j = 0; j < side; ++j) {
    Lanes* column = inverse + j * side;
    column[j] = lower[packed_index(j, j)];
    for (Index i = j + 1; i < side; ++i) {
      const Lanes* row = lower + packed_size(i);
      column[i] = times(add_products({}, -1, row + j, column + j, i - j), row[i]);
    }
  }
}

SUBSPAN_INLINE inline void solve_lanes(Lanes* a, Lanes* b, Index side, Solve wanted, Lanes* inverse,
                                       Lanes& squares, Lanes* roots) {
  factor(a, b, side);
  squares = add_products({}, 1, b, b, side);
  // Eight factors at a time cannot underflow, and save most of the logarithms.
  for (Index i = 0; i < side; ++i) {
    const Lanes& root = a[packed_index(i, i)];
    roots[i / 8] = i % 8 == 0 ? root : times(roots[i / 8], root);
  }
  if (wanted == Solve::kDensity) return;
  invert(a, side, inverse);
  for (Index i = 0; i < side; ++i) {
    const Lanes* column = inverse + i * side + i;
    b[i] = add_products({}, 1, column, b + i, side - i);
    for (Index j = 0; j <= i && wanted == Solve::kMoments; ++j) {
      a[packed_index(i, j)] =
          add_products(times(b[i], b[j]), 1, column, inverse + j * side + i, side - i);
    }
  }
}

// Lanes beyond `count` repeat the last row, so that they too hold a system that can be solved.
SUBSPAN_INLINE inline void load(const double* rows, Index stride, Index width, Index count,
                                Lanes* out) {
  for (Index e = 0; e < width; ++e, rows += stride) {
    if (count == kLanes) {
      std::copy_n(rows, kLanes, out[e].at);
    } else {
      for (Index l = 0; l < kLanes; ++l) out[e].at[l] = rows[std::min(l, count - 1)];
    }
  }
}

SUBSPAN_INLINE inline void store(const Lanes* lanes, Index width, Index count, double* rows,
                                 Index stride) {
  for (Index e = 0; e < width; ++e, rows += stride) {
    if (count == kLanes) {
      std::copy_n(lanes[e].at, kLanes, rows);
    } else {
      std::copy_n(lanes[e].at, count, rows);
    }
  }
}

}  // namespace

Vector solve_small_systems(Eigen::Ref<Matrix> a, Eigen::Ref<Matrix> b, Solve wanted) {
  const Index n = b.rows(), side = b.cols(), size = packed_size(side), n_roots = (side + 7) / 8;
  Vector evidence(n);
  Eigen::Array<double, kLanes, Eigen::Dynamic> work(kLanes, size + side * (side + 1) + n_roots + 1);
  Lanes* const matrix = reinterpret_cast<Lanes*>(work.data());
  Lanes *vector = matrix + size, *inverse = vector + side, *roots = inverse + side * side;
  for (Index begin = 0; begin < n; begin += kLanes) {
    const Index count = std::min(kLanes, n - begin), a_step = a.outerStride(),
                b_step = b.outerStride();
    double *a_rows = a.data() + begin, *b_rows = b.data() + begin;
    vectorised([=](auto) SUBSPAN_INLINE {
      load(a_rows, a_step, size, count, matrix);
      load(b_rows, b_step, side, count, vector);
      solve_lanes(matrix, vector, side, wanted, inverse, roots[n_roots], roots);
      if (wanted != Solve::kDensity) store(vector, side, count, b_rows, b_step);
      if (wanted == Solve::kMoments) store(matrix, size, count, a_rows, a_step);
    });
    for (Index l = 0; l < count; ++l) {
      evidence[begin + l] = roots[n_roots].at[l];
      for (Index i = 0; i < n_roots; ++i) evidence[begin + l] += 2 * std::log(roots[i].at[l]);
    }
  }
  return evidence;
}

}  // namespace subspan
