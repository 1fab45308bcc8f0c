#include "optimise/symmetric_low_rank.hpp"

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"

namespace subspan {

void SymmetricLowRank::move_and_shrink(const Matrix& d, double threshold) {
  // M = Fᵀ S F for F = [Qᵀ; Vᵀ; D], and S only scales and swaps blocks of rows.
  const Index rank = theta_.size(), r = vt_.rows(), n = vt_.cols();
  Matrix f(rank + 2 * r, n);
  f << qt_, vt_, d;
  const auto times_s = [&](const Matrix& a) {
    Matrix out(a.rows(), a.cols());
    out << theta_.asDiagonal() * a.topRows(rank), a.bottomRows(r) / 2, a.middleRows(rank, r) / 2;
    return out;
  };
  Eigenpairs pairs;
  if (4 * f.rows() > 3 * n) {
    pairs = eigh_beyond(lower_product<double>(f.transpose(), times_s(f)), threshold);
    qt_ = pairs.vectors.transpose();
  } else {
    // With FFᵀ = LLᵀ, an eigenpair (θ, w) of LᵀSL gives M's eigenvector FᵀSLw/θ.
    const Matrix l = semidefinite_factor(gram(f.transpose()), 1e-15), sl = times_s(l);
    pairs = eigh_beyond(lower_product<double>(l.transpose(), sl), threshold);
    pairs.vectors *= pairs.values.cwiseInverse().asDiagonal();
    qt_ = product(product(sl, pairs.vectors).transpose(), f);
  }
  theta_ = pairs.values.array() - threshold * pairs.values.array().sign();
  image_ = product(Matrix(product(vt_, qt_.transpose()) * theta_.asDiagonal()), qt_);
}

}  // namespace subspan
