#include "linalg/svd.hpp"

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"

namespace subspan {
namespace {

Svd from_gram(const View& a, const Eigenpairs& pairs, bool with_u = true) {
  Index rank = 0;
  while (rank < pairs.values.size() && pairs.values[rank] > kRankCut * kRankCut * pairs.values[0]) {
    ++rank;
  }
  const Vector values = pairs.values.head(rank).cwiseSqrt();
  const auto vectors = pairs.vectors.leftCols(rank);
  const Matrix scaled = vectors * values.cwiseInverse().asDiagonal();
  if (a.rows() < a.cols()) return {vectors, values, product(scaled.transpose(), a)};
  return {with_u ? product(a, scaled) : Matrix(), values, vectors.transpose()};
}

}  // namespace

Svd thin_svd(const View& a, Index max_rank) {
  return from_gram(a, eigh_largest(smaller_gram(a), max_rank));
}

RowSpace row_space(const View& a, Index max_rank) {
  Svd svd = from_gram(a, eigh_largest(smaller_gram(a), max_rank), false);
  return {std::move(svd.values), std::move(svd.vt)};
}

Svd svd_above(const View& a, double floor) {
  return from_gram(a, eigh_above(smaller_gram(a), floor * floor));
}

}  // namespace subspan
