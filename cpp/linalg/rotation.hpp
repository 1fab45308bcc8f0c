// An orthogonal change of basis for samples, which lets float32 hold their Gram matrices.
//
// Rounding a Gram matrix changes entry (i, j) by a share of ‖xᵢ‖‖xⱼ‖. Similar samples differ by far
// less than their lengths, so their differences drown. In XQ, the first few columns take the large
// directions that the samples share, and the rest are short and are rounded in proportion.
#pragma once

#include "linalg/products.hpp"

namespace subspan {

class Rotation {
 public:
  // Q's first `count` columns are near the leading eigenvectors of XᵀX. With none, Q = I.
  Rotation(const Matrix& gram, Index count);

  template <class T>
  MatrixOf<T> apply(MatrixOf<T> a) const {  // AQ
    return update(std::move(a), u_, y_);
  }
  template <class T>
  MatrixOf<T> undo(MatrixOf<T> a) const {  // AQᵀ
    return update(std::move(a), y_, u_);
  }
  Matrix apply_to_both_sides(Matrix a) const;  // QᵀAQ
  Matrix undo_on_both_sides(Matrix a) const;   // QAQᵀ

 private:
  template <class T>
  static MatrixOf<T> update(MatrixOf<T> a, const Matrix& left, const Matrix& right) {
    if (left.size() == 0) return a;
    const MatrixOf<T> narrow_left = left.cast<T>(), narrow_right = right.cast<T>();
    multiply<T>(product(a, narrow_left), narrow_right.transpose(), a, -1, 1);
    return a;
  }

  Matrix u_, y_;  // Q = I − UYᵀ, a product of Householder reflections.
};

}  // namespace subspan
