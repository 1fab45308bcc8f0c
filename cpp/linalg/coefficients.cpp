#include "linalg/coefficients.hpp"

#include "linalg/products.hpp"

namespace subspan {

Matrix residual(const View& x, const Matrix& c) {
  Matrix errors = evaluate(x);
  multiply<double>(x, c, errors, -1, 1);
  return errors;
}

Matrix residual(const View& x, const Factored& c) {
  Vector scales = Vector::Ones(x.cols());
  if (c.zero_diagonal) scales += factor_diagonal(view(c));
  Matrix errors = evaluate(x * scales.asDiagonal());
  multiply<double>(product(x, c.atoms.transpose()), c.codes, errors, -1, 1);
  return errors;
}

Matrix residual(const View& x, const DenseOrFactored& c) {
  return std::visit([&](const auto& matrix) { return residual(x, matrix); }, c);
}

template <class T>
MatrixOf<T> to_dense(const FactoredView<T>& c) {
  MatrixOf<T> dense = product(c.atoms.transpose(), c.codes);
  if (c.zero_diagonal) dense.diagonal().setZero();
  return dense;
}

template <class T>
Vector factor_diagonal(const FactoredView<T>& c) {
  return c.atoms.cwiseProduct(c.codes).colwise().sum().transpose().template cast<double>();
}

template Matrix to_dense(const FactoredView<double>&);
template MatrixOf<float> to_dense(const FactoredView<float>&);
template Vector factor_diagonal(const FactoredView<double>&);
template Vector factor_diagonal(const FactoredView<float>&);

}  // namespace subspan
