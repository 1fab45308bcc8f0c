#include "representation/smr.hpp"

#include "linalg/shifted_systems.hpp"
#include "linalg/svd.hpp"
#include "neighbours/laplacian.hpp"

namespace subspan {

Factored smr(const View& x, const SmrOptions& options) {
  // The optimum solves λGC + C(L + εI) = λG. With G = V diag(s) Vᵀ, C is VZ, and row i of Z solves
  // z (L + (ε + λs_i) I) = λs_i v_iᵀ.
  constexpr double kAuthorsScale = 1.0 / 18;  // Of the Laplacian, in their code.
  RowSpace space = row_space(x);
  const Matrix coordinates = space.values.asDiagonal() * space.vt;
  const Sparse laplacian =
      kAuthorsScale * neighbour_laplacian(view(coordinates), options.neighbors);
  const Vector weights = options.lambda * space.values.cwiseAbs2();
  const Matrix z = solve_shifted(view(laplacian), weights.array() + options.epsilon, space.vt);
  return {std::move(space.vt), weights.asDiagonal() * z};
}

}  // namespace subspan
