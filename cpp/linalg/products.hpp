// Dense products, cut into single-threaded BLAS calls that run in parallel.
#pragma once

#include "linalg/types.hpp"
#include "runtime/parallel.hpp"

namespace subspan {

// A column-major matrix or the transpose of one, as BLAS takes it.
template <class T>
struct Operand {
  const T* data;
  Index rows, cols, stride;
  bool transposed;

  template <class Expression>
  Operand(const Expression& matrix)
      : data(matrix.data()),
        rows(matrix.rows()),
        cols(matrix.cols()),
        stride(std::max<Index>(matrix.outerStride(), 1)),
        transposed(Expression::IsRowMajor) {}

  Operand transpose() const {
    Operand flipped = *this;
    std::swap(flipped.rows, flipped.cols);
    flipped.transposed = !transposed;
    return flipped;
  }

  Operand block(Index row, Index col, Index height, Index width) const {
    Operand part = *this;
    part.data += transposed ? col + row * stride : row + col * stride;
    part.rows = height;
    part.cols = width;
    return part;
  }
};

// out = alpha A B + beta out
template <class T>
void multiply(Operand<T> a, Operand<T> b, Eigen::Ref<MatrixOf<T>> out, T alpha = 1, T beta = 0);

// The lower triangle of A B, for a product that is known to be symmetric.
template <class T>
MatrixOf<T> lower_product(Operand<T> a, Operand<T> b);

// Copies the lower triangle of a square matrix over the upper.
template <class T>
void mirror_lower(MatrixOf<T>& matrix);

template <class A, class B, class T = typename A::Scalar>
MatrixOf<T> product(const A& a, const B& b) {
  MatrixOf<T> out = allocate<T>(a.rows(), b.cols());
  multiply<T>(a, b, out);
  return out;
}

// AᵀA
template <class A, class T = typename A::Scalar>
MatrixOf<T> gram(const A& a) {
  MatrixOf<T> out = lower_product<T>(a.transpose(), a);
  mirror_lower(out);
  return out;
}

// AAᵀ if A has fewer rows than columns, and otherwise AᵀA. Both have the same non-zero eigenvalues.
template <class A>
auto smaller_gram(const A& a) {
  return a.rows() < a.cols() ? gram(a.transpose()) : gram(a);
}

// Evaluates a column-wise Eigen expression in parallel.
template <class Expression, class T = typename Expression::Scalar>
MatrixOf<T> evaluate(const Expression& expression) {
  MatrixOf<T> out = allocate<T>(expression.rows(), expression.cols());
  parallel_blocks(out.cols(), grain(out.rows()), [&](Block block) {
    out.middleCols(block.begin, block.size) = expression.middleCols(block.begin, block.size);
  });
  return out;
}

// The squared length of each row, summed column by column.
template <class A>
Vector row_squares(const A& a) {
  return parallel_sum<Vector>(a.cols(), 8 * grain(a.rows()), Vector::Zero(a.rows()),
                              [&](Block block) {
                                Vector sum = Vector::Zero(a.rows());
                                for (Index j = block.begin; j < block.end(); ++j)
                                  sum += a.col(j).template cast<double>().cwiseAbs2();
                                return sum;
                              });
}

// A dense matrix as type T: borrowed if it has that type, and otherwise a copy.
template <class T>
class Converted {
  MatrixOf<T> copy_;

 public:
  explicit Converted(const ViewOf<T>& matrix) : view(matrix) {}
  template <class From>
  explicit Converted(const ViewOf<From>& matrix)
      : copy_(evaluate(matrix.template cast<T>())), view(subspan::view(copy_)) {}
  Converted(const Converted&) = delete;

  const ViewOf<T> view;
};

// XᵀX, computed in type T.
template <class T, class From>
MatrixOf<T> gram_as(const ViewOf<From>& x) {
  return gram(Converted<T>(x).view);
}

template <class T>
MatrixOf<T> gram_as(const SparseView& x) {
  if (x.nonZeros() > x.size() / 10) return gram(evaluate(x.template cast<T>()));
  const Sparse users = x.transpose();
  MatrixOf<T> out = allocate<T>(x.cols(), x.cols());
  parallel_for(x.cols(), 32, [&](Index j) {
    out.col(j).setZero();
    for (SparseView::InnerIterator feature(x, j); feature; ++feature) {
      for (Sparse::InnerIterator user(users, feature.index()); user; ++user) {
        out(user.index(), j) += T(feature.value() * user.value());
      }
    }
  });
  return out;
}

// Calls body(row, col, height, width) for each tile on or below the diagonal of an n x n matrix.
void for_lower_tiles(Index n, Index size,
                     const std::function<void(Index, Index, Index, Index)>& body);

}  // namespace subspan
