#include "representation/kernel_lsr.hpp"

#include "linalg/lapack.hpp"
#include "linalg/neighbours.hpp"
#include "linalg/products.hpp"
#include "representation/lsr.hpp"

namespace subspan {
namespace {

// Smaller kernel values become zero: their products would be subnormal, which is slow.
constexpr double kLeastExponent = -40;

Matrix gaussian_kernel(Matrix gram, double width) {
  const Vector squares = gram.diagonal();
  parallel_for(gram.cols(), grain(8 * gram.rows()), [&](Index j) {
    auto column = gram.col(j).array();
    column = ((2 * column - squares.array() - squares[j]) / width).min(0.0).max(kLeastExponent);
    column = column.exp() - std::exp(kLeastExponent);
  });
  return gram;
}

}  // namespace

Matrix kernel_lsr(Matrix gram, const KernelLsrOptions& options) {
  return lsr_from_gram(gaussian_kernel(std::move(gram), options.width), {options.lambda, true});
}

Sparse local_kernel_lsr(const View& x, Index neighbors, const KernelLsrOptions& options) {
  const Index n = x.cols();
  const Sparse nearest = nearest_neighbours<float>(x, x, neighbors, true);
  return build_columns(n, n, 64, [&](Block block, ColumnWriter& writer) {
    std::vector<Entry> column;
    for (Index j = block.begin; j < block.end(); ++j) {
      const Index count = nearest.col(j).nonZeros();
      const Eigen::Map<const Indices> atoms(nearest.innerIndexPtr() + nearest.outerIndexPtr()[j],
                                            count);
      // With sample j at the origin, the diagonal of the Gram matrix holds its distances.
      const Matrix offsets = x(Eigen::all, atoms).colwise() - x.col(j);
      Matrix products = gram(offsets);
      const Vector target = (-products.diagonal() / options.width).array().exp();
      const Matrix code =
          Cholesky(gaussian_kernel(std::move(products), options.width), options.lambda)
              .solve(target);
      column.clear();
      for (Index i = 0; i < count; ++i) column.push_back({atoms[i], code(i, 0)});
      writer.append(column);
    }
  });
}

}  // namespace subspan
