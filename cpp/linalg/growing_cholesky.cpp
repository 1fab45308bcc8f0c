#include "linalg/growing_cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/simd.hpp"

namespace subspan {
namespace {

// Both substitutions take four columns at a time, which shortens the chain of dependent loops.
void forward(const double* lower, Index stride, Index size, double* v) {
  vectorised<32>([=](auto) SUBSPAN_INLINE {
    Index j = 0;
    for (; j + 4 <= size; j += 4) {
      const double *a = lower + j * stride, *b = a + stride, *c = b + stride, *d = c + stride;
      const double p = v[j] *= a[j];
      const double q = v[j + 1] = (v[j + 1] - p * a[j + 1]) * b[j + 1];
      const double r = v[j + 2] = (v[j + 2] - p * a[j + 2] - q * b[j + 2]) * c[j + 2];
      const double s = v[j + 3] =
          (v[j + 3] - p * a[j + 3] - q * b[j + 3] - r * c[j + 3]) * d[j + 3];
#pragma omp simd
      for (Index i = j + 4; i < size; ++i) v[i] -= (p * a[i] + q * b[i]) + (r * c[i] + s * d[i]);
    }
    for (; j < size; ++j) {
      const double* a = lower + j * stride;
      v[j] *= a[j];
      for (Index i = j + 1; i < size; ++i) v[i] -= v[j] * a[i];
    }
  });
}

void backward(const double* lower, Index stride, Index size, double* v) {
  vectorised<32>([=](auto) SUBSPAN_INLINE {
    Index j = size;
    for (; j >= 4; j -= 4) {
      const double *a = lower + (j - 4) * stride, *b = a + stride, *c = b + stride, *d = c + stride;
      double p = 0, q = 0, r = 0, s = 0;
#pragma omp simd reduction(+ : p, q, r, s)
      for (Index i = j; i < size; ++i) {
        p += a[i] * v[i];
        q += b[i] * v[i];
        r += c[i] * v[i];
        s += d[i] * v[i];
      }
      s = v[j - 1] = (v[j - 1] - s) * d[j - 1];
      r = v[j - 2] = (v[j - 2] - r - s * c[j - 1]) * c[j - 2];
      q = v[j - 3] = (v[j - 3] - q - s * b[j - 1] - r * b[j - 2]) * b[j - 3];
      v[j - 4] = (v[j - 4] - p - s * a[j - 1] - r * a[j - 2] - q * a[j - 3]) * a[j - 4];
    }
    while (j-- > 0) {
      const double* a = lower + j * stride;
      double sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index i = j + 1; i < size; ++i) sum += a[i] * v[i];
      v[j] = (v[j] - sum) * a[j];
    }
  });
}

// Without row `row`, the later rows reach one column past the diagonal. Givens rotations clear it.
void drop_row(double* lower, Index stride, Index size, Index row) {
  vectorised<32>([=](auto) SUBSPAN_INLINE {
    for (Index j = 0; j <= row; ++j) {
      double* column = lower + j * stride;
      std::copy(column + row + 1, column + size, column + row);
    }
    for (Index j = row; j + 1 < size; ++j) {
      double* left = lower + j * stride;
      double* right = left + stride;
      const double pivot = 1 / right[j + 1];
      const double inverse = 1 / std::sqrt(left[j] * left[j] + pivot * pivot);
      const double cosine = left[j] * inverse, sine = pivot * inverse;
      left[j] = inverse;
#pragma omp simd
      for (Index i = j + 1; i < size - 1; ++i) {
        const double a = left[i], b = right[i + 1];
        left[i] = cosine * a + sine * b;
        right[i] = cosine * b - sine * a;
      }
    }
  });
}

}  // namespace

void GrowingCholesky::reset(Index capacity) {
  if (lower_.rows() < capacity) lower_.resize(capacity, capacity);
  size_ = 0;
}

double GrowingCholesky::append(double* entries, double diagonal) {
  solve_lower(entries);
  const Eigen::Map<const Vector> row(entries, size_);
  const double pivot = std::max(diagonal - row.squaredNorm(), kSmallestPivot * diagonal);
  lower_.row(size_).head(size_) = row;
  lower_(size_, size_) = 1 / std::sqrt(pivot);
  ++size_;
  return pivot;
}

void GrowingCholesky::remove(Index row) { drop_row(lower_.data(), lower_.rows(), size_--, row); }

void GrowingCholesky::solve_lower(double* v) const {
  forward(lower_.data(), lower_.rows(), size_, v);
}

void GrowingCholesky::solve_upper(double* v) const {
  backward(lower_.data(), lower_.rows(), size_, v);
}

}  // namespace subspan
