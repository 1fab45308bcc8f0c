#include "linalg/rotation.hpp"

namespace subspan {

Rotation::Rotation(const Matrix& gram, Index count)
    : u_(gram.rows(), count), y_(gram.rows(), count) {
  // Three steps of subspace iteration are enough, since any orthogonal Q gives the same answer.
  const Index n = gram.rows();
  for (Index j = 0; j < count; ++j) y_.col(j) = gram.col(j * n / count);
  y_ = product(gram, product(gram, y_));
  for (Index j = 0; j < count; ++j) {
    const auto u = u_.leftCols(j), y = y_.leftCols(j);
    Vector v = y_.col(j) - y * (u.transpose() * y_.col(j));
    v.head(j).setZero();
    v.normalize();
    v[j] += std::copysign(1.0, v[j]);
    v.normalize();
    y_.col(j) = v;
    u_.col(j) = 2 * (v - u * (y.transpose() * v));
  }
}

Matrix Rotation::apply_to_both_sides(Matrix a) const {
  if (u_.size() > 0) multiply<double>(y_, product(u_.transpose(), a), a, -1, 1);
  return apply(std::move(a));
}

Matrix Rotation::undo_on_both_sides(Matrix a) const {
  if (u_.size() > 0) multiply<double>(u_, product(y_.transpose(), a), a, -1, 1);
  return undo(std::move(a));
}

}  // namespace subspan
