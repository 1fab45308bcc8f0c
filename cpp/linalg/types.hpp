// The core follows the papers: X is d x n with one sample per column, and column j of C represents
// sample j. Column-major storage makes these the same bytes as NumPy's row-major transposes.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <limits>
#include <variant>

#include "runtime/runtime.hpp"

namespace subspan {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
using MatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using VectorOf = Eigen::Matrix<T, Eigen::Dynamic, 1>;
template <class T>
using ViewOf = Eigen::Map<const MatrixOf<T>>;

using Matrix = MatrixOf<double>;
using Vector = VectorOf<double>;
using View = ViewOf<double>;
using Indices = VectorOf<int>;
using Sparse = Eigen::SparseMatrix<double>;
using SparseView = Eigen::Map<const Sparse>;

// A matrix that is borrowed, or owned, in whichever storage it came.
using AnyView = std::variant<View, ViewOf<float>, SparseView>;
using AnyMatrix = std::variant<Matrix, MatrixOf<float>, Sparse>;

template <class T>
ViewOf<T> view(const MatrixOf<T>& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols()};
}

inline SparseView view(const Sparse& matrix) {
  return {matrix.rows(),          matrix.cols(),          matrix.nonZeros(),
          matrix.outerIndexPtr(), matrix.innerIndexPtr(), matrix.valuePtr()};
}

struct Shape {
  Index features, samples;
};

inline Shape shape_of(const AnyView& x) {
  return std::visit([](const auto& matrix) { return Shape{matrix.rows(), matrix.cols()}; }, x);
}

// The stored entries of one column.
inline Eigen::Map<const Vector> entries_of(const SparseView& x, Index j) {
  return {x.valuePtr() + x.outerIndexPtr()[j], x.outerIndexPtr()[j + 1] - x.outerIndexPtr()[j]};
}

// Asks for huge pages, which make the first pass over a large buffer several times faster.
void advise_huge_pages(void* data, std::size_t bytes);

// An uninitialised matrix that may be large.
template <class T = double>
MatrixOf<T> allocate(Index rows, Index cols) {
  MatrixOf<T> matrix(rows, cols);
  advise_huge_pages(matrix.data(), matrix.size() * sizeof(T));
  return matrix;
}

template <class T = double>
VectorOf<T> allocate_vector(Index size) {
  VectorOf<T> vector(size);
  advise_huge_pages(vector.data(), size * sizeof(T));
  return vector;
}

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace subspan
