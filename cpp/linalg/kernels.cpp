#include "linalg/kernels.hpp"

#include <cmath>
#include <limits>

#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// `Count` vectors of the sum stay in registers while the columns stream past. The vectors are
// spelt out, because GCC turns the plain nested loops inside out and leaves them scalar.
template <Index Count, Index Lanes, class T>
SUBSPAN_INLINE inline void combine_rows(const T* matrix, Index stride, const int* columns,
                                        const T* weights, Index count, T keep, T* out) {
  using Pack = typename Packed<T, Lanes>::Type;
  Pack sum[Count] = {};
  for (Index k = 0; k < count; ++k) {
    const Pack* column = reinterpret_cast<const Pack*>(matrix + columns[k] * stride);
    SUBSPAN_UNROLL(8)
    for (Index i = 0; i < Count; ++i) sum[i] += weights[k] * column[i];
  }
  Pack* result = reinterpret_cast<Pack*>(out);
  SUBSPAN_UNROLL(8)
  for (Index i = 0; i < Count; ++i) result[i] = keep != 0 ? sum[i] + keep * result[i] : sum[i];
}

template <class T>
void combine_short(const T* matrix, Index stride, Index length, const int* columns,
                   const T* weights, Index count, T keep, T* out) {
  vectorised([=](auto width) SUBSPAN_INLINE {
    constexpr Index kLanes = decltype(width)::value / sizeof(T);
    Index i = 0;
#define SUBSPAN_COMBINE(Count, Lanes)                                                       \
  for (; i + Count * Lanes <= length; i += Count * Lanes) {                                 \
    combine_rows<Count, Lanes>(matrix + i, stride, columns, weights, count, keep, out + i); \
  }
    SUBSPAN_COMBINE(8, kLanes)
    SUBSPAN_COMBINE(6, kLanes)
    SUBSPAN_COMBINE(4, kLanes)
    SUBSPAN_COMBINE(2, kLanes)
    SUBSPAN_COMBINE(1, kLanes)
    SUBSPAN_COMBINE(1, kLanes / 2)
    SUBSPAN_COMBINE(1, 1)
#undef SUBSPAN_COMBINE
  });
}

// Long columns go four at a time, which the hardware prefetcher can follow.
template <class T>
void combine_long(const T* matrix, Index stride, Index length, const int* columns, const T* weights,
                  Index count, T keep, T* out) {
  vectorised([=](auto) SUBSPAN_INLINE {
    if (keep == 0) {
      std::fill_n(out, length, T(0));
    } else if (keep != 1) {
      for (Index i = 0; i < length; ++i) out[i] *= keep;
    }
    Index k = 0;
    for (; k + 4 <= count; k += 4) {
      const T *a = matrix + columns[k] * stride, *b = matrix + columns[k + 1] * stride;
      const T *c = matrix + columns[k + 2] * stride, *d = matrix + columns[k + 3] * stride;
      const T wa = weights[k], wb = weights[k + 1], wc = weights[k + 2], wd = weights[k + 3];
#pragma omp simd
      for (Index i = 0; i < length; ++i) out[i] += wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i];
    }
    for (; k < count; ++k) {
      const T* a = matrix + columns[k] * stride;
      const T weight = weights[k];
#pragma omp simd
      for (Index i = 0; i < length; ++i) out[i] += weight * a[i];
    }
  });
}

template <bool ByMagnitude, class T>
Index scan(const T* values, Index from, Index length, T floor) {
  return vectorised([=](auto) SUBSPAN_INLINE {
    using Flag = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;
    constexpr Index kChunk = 32;
    Index i = from;
    for (; i + kChunk <= length; i += kChunk) {
      Flag any = 0;
#pragma omp simd reduction(| : any)
      for (Index k = i; k < i + kChunk; ++k) {
        any |= (ByMagnitude ? std::abs(values[k]) : values[k]) > floor ? -1 : 0;
      }
      if (any) break;
    }
    while (i < length && !((ByMagnitude ? std::abs(values[i]) : values[i]) > floor)) ++i;
    return i;
  });
}

}  // namespace

template <class T>
void combine_columns(const T* matrix, Index stride, Index length, const int* columns,
                     const T* weights, Index count, T keep, T* out) {
  if (length > 256) return combine_long(matrix, stride, length, columns, weights, count, keep, out);
  combine_short(matrix, stride, length, columns, weights, count, keep, out);
}

Matrix times_sparse(const View& a, const SparseView& b) {
  Matrix out = allocate(a.rows(), b.cols());
  parallel_for(b.cols(), grain(4 * a.rows()),
               [&](Index j) { times_sparse_column(a, b, j, 0.0, out.col(j).data()); });
  return out;
}

template <class T>
Index next_above(const T* values, Index from, Index length, T floor, bool by_magnitude) {
  return by_magnitude ? scan<true>(values, from, length, floor)
                      : scan<false>(values, from, length, floor);
}

template <class T>
void raise_magnitudes(T* values, Index length, double exponent, bool clip) {
  vectorised([=](auto) SUBSPAN_INLINE {
    // Results that would be subnormal become zero: subnormals slow every later product.
    const T smallest = T(std::pow(double(std::numeric_limits<T>::min()), 1 / exponent));
    for (Index i = 0; i < length; ++i) {
      const T magnitude = clip ? values[i] : std::abs(values[i]);
      values[i] = magnitude > smallest ? magnitude : T(0);
    }
    if (exponent > 64 || exponent != std::floor(exponent)) {
      for (Index i = 0; i < length; ++i) values[i] = std::pow(values[i], T(exponent));
      return;
    }
    constexpr Index kChunk = 256;
    T base[kChunk];
    for (Index begin = 0; begin < length; begin += kChunk) {
      T* power = values + begin;
      const Index size = std::min(kChunk, length - begin);
      std::copy_n(power, size, base);
      for (int bits = int(exponent) - 1; bits > 0; bits >>= 1) {
        if (bits & 1) {
          for (Index i = 0; i < size; ++i) power[i] *= base[i];
        }
        if (bits > 1) {
          for (Index i = 0; i < size; ++i) base[i] *= base[i];
        }
      }
    }
  });
}

template void combine_columns(const double*, Index, Index, const int*, const double*, Index, double,
                              double*);
template void combine_columns(const float*, Index, Index, const int*, const float*, Index, float,
                              float*);
template Index next_above(const double*, Index, Index, double, bool);
template Index next_above(const float*, Index, Index, float, bool);
template void raise_magnitudes(double*, Index, double, bool);
template void raise_magnitudes(float*, Index, double, bool);

}  // namespace subspan
