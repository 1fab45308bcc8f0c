// An n x n matrix that is dense, sparse or held as factors.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// C = atomsᵀ codes, with both factors r x n, and its diagonal set to zero if asked.
template <class T>
struct FactoredView {
  ViewOf<T> atoms;
  ViewOf<T> codes;
  bool zero_diagonal = false;
};

struct Factored {
  Matrix atoms;
  Matrix codes;
  bool zero_diagonal = false;
};

using DenseOrFactored = std::variant<Matrix, Factored>;

// X − XC
Matrix residual(const View& x, const Matrix& c);
Matrix residual(const View& x, const Factored& c);
Matrix residual(const View& x, const DenseOrFactored& c);

inline FactoredView<double> view(const Factored& c) {
  return {view(c.atoms), view(c.codes), c.zero_diagonal};
}

using Coefficients =
    std::variant<View, ViewOf<float>, SparseView, FactoredView<double>, FactoredView<float>>;

template <class T>
MatrixOf<T> to_dense(const FactoredView<T>& c);

// The diagonal of atomsᵀ codes.
template <class T>
Vector factor_diagonal(const FactoredView<T>& c);

}  // namespace subspan
