#include "representation/scufs_steps.hpp"

#include "linalg/kernels.hpp"
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "linalg/shifted_systems.hpp"

namespace subspan {

Matrix roughen(const Matrix& z, const Sparse& laplacian) {
  if (laplacian.nonZeros() == 0) return z;
  return z + times_sparse(view(z), view(laplacian));
}

Matrix solve_smooth(Matrix s, double ridge, const Sparse& laplacian, Matrix b) {
  if (laplacian.nonZeros() == 0) return Cholesky(std::move(s), ridge).solve(std::move(b));
  const Eigenpairs pairs = eigh(std::move(s));
  const Vector shifts = 1 + pairs.values.array().max(0.0) / ridge;
  const Matrix rotated =
      solve_shifted(view(laplacian), shifts, product(pairs.vectors.transpose(), b));
  multiply<double>(pairs.vectors, rotated, b, 1 / ridge);
  return b;
}

std::unique_ptr<ScufsSteps> ScufsSteps::make(const View& x, const Matrix& t,
                                             const Sparse& laplacian, bool allows_float) {
  if (x.rows() < x.cols()) return feature_side(x, t, laplacian);
  return sample_side(x, t, laplacian, allows_float);
}

}  // namespace subspan
