// Inner loops that BLAS does not offer, compiled for each instruction set.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// out = keep * out + Σ weights[k] * matrix[:, columns[k]], over the first `length` rows.
// With keep = 0, `out` is not read.
template <class T>
void combine_columns(const T* matrix, Index stride, Index length, const int* columns,
                     const T* weights, Index count, T keep, T* out);

// out = keep * out + A B[:, j], for a dense A with no gaps between its columns, and a sparse B.
template <class A, class B, class T>
void times_sparse_column(const A& a, const B& b, Index j, T keep, T* out) {
  const int begin = b.outerIndexPtr()[j], end = b.outerIndexPtr()[j + 1];
  combine_columns(a.data(), a.rows(), a.rows(), b.innerIndexPtr() + begin, b.valuePtr() + begin,
                  end - begin, keep, out);
}

// A B for a dense A and a sparse B.
Matrix times_sparse(const View& a, const SparseView& b);

// The first position at or after `from` whose value (or magnitude) exceeds `floor`, or `length`.
template <class T>
Index next_above(const T* values, Index from, Index length, T floor, bool by_magnitude);

// v ← |v|^exponent, or max(v, 0)^exponent with `clip`.
template <class T>
void raise_magnitudes(T* values, Index length, double exponent, bool clip);

}  // namespace subspan
