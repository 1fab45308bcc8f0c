#include "affinity/ipm.hpp"

#include "linalg/kernels.hpp"
#include "linalg/products.hpp"

namespace subspan {
namespace {

Vector column_scales(const Vector& given_norms, const Vector& squared_norms) {
  return reciprocal_or_zero(given_norms.size() > 0 ? given_norms
                                                   : squared_norms.cwiseMax(0.0).cwiseSqrt());
}

template <class T>
AnyMatrix ipm(const ViewOf<T>& c, const Vector& norms, const PowerOptions& options) {
  const Vector squares = evaluate(c.template cast<double>().colwise().squaredNorm()).transpose();
  const VectorOf<T> scales = column_scales(norms, squares).template cast<T>();
  const MatrixOf<T> scaled = evaluate(c * scales.asDiagonal());
  return power_graph<T>({view(scaled), view(scaled)}, options);
}

AnyMatrix ipm(const SparseView& c, const Vector& norms, const PowerOptions& options) {
  Sparse scaled = c;
  const Vector squares = scaled.cwiseAbs2().transpose() * Vector::Ones(c.rows());
  scaled = scaled * column_scales(norms, squares).asDiagonal();
  return power_graph(scaled, options);
}

// With C = AᵀB, CᵀC = Bᵀ(AAᵀ)B. Taking the diagonal D out of C adds −(AD)ᵀB − Bᵀ(AD) + D², which
// doubles the factors' rank and leaves D² for the diagonal.
template <class T>
AnyMatrix ipm(const FactoredView<T>& c, const Vector& norms, const PowerOptions& options) {
  const Index rank = c.codes.rows(), n = c.codes.cols();
  const Matrix atoms = c.atoms.template cast<double>(), codes = c.codes.template cast<double>();
  Matrix left = codes, right = product(gram(atoms.transpose()), codes);
  Vector squares = left.cwiseProduct(right).colwise().sum();
  if (c.zero_diagonal) {
    const Vector diagonal = factor_diagonal(c);
    squares -= diagonal.cwiseAbs2();
    left.conservativeResize(2 * rank, n);
    right.conservativeResize(2 * rank, n);
    left.bottomRows(rank) = atoms * diagonal.asDiagonal();
    right.topRows(rank) -= left.bottomRows(rank);
    right.bottomRows(rank) = -codes;
  }
  const Vector scales = column_scales(norms, squares);
  const MatrixOf<T> a = (left * scales.asDiagonal()).template cast<T>();
  const MatrixOf<T> b = (right * scales.asDiagonal()).template cast<T>();
  AnyMatrix graph = power_graph<T>({view(a), view(b)}, options);
  if (auto* dense = std::get_if<MatrixOf<T>>(&graph); dense && c.zero_diagonal) {
    Vector own = squares.cwiseProduct(scales.cwiseAbs2());
    raise_magnitudes(own.data(), n, options.exponent, true);
    dense->diagonal() = own.cast<T>();
  }
  return graph;
}

}  // namespace

AnyMatrix inner_product_affinity(const Coefficients& c, const Vector& norms,
                                 const PowerOptions& options) {
  return std::visit([&](const auto& matrix) { return ipm(matrix, norms, options); }, c);
}

}  // namespace subspan
