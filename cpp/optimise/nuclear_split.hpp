// The same step as `split_step`, for a tall matrix whose loss is its nuclear norm.
#pragma once

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "optimise/proximal.hpp"

namespace subspan {

template <class T>
struct NuclearSplit {
  MatrixOf<T> point;  // The new x before a step, and z − u after it.
  MatrixOf<T> state;  // z + u
  MatrixOf<T> z;
  MatrixOf<T> squares;  // stateᵀ state
  Eigenpairs pairs;
  Vector gaps = Vector::Zero(z.cols());  // ‖x − z‖² in each column.

  NuclearSplit(Index rows, Index cols)
      : point(MatrixOf<T>::Zero(rows, cols)), state(point), z(point) {}

  template <class From>
  explicit NuclearSplit(const NuclearSplit<From>& other)
      : point(other.point.template cast<T>()),
        state(other.state.template cast<T>()),
        z(other.z.template cast<T>()) {}

  // A step has three parts, so that the serial one can run beside another matrix's.
  void relax() {
    parallel_for(z.cols(), grain(z.rows()),
                 [&](Index j) { state.col(j) += T(kRelaxation) * (point.col(j) - z.col(j)); });
    squares = gram(state);
  }

  void decompose(double penalty) {
    pairs = eigh_above(std::move(squares), 1 / (penalty * penalty));
  }

  // With state = UΣVᵀ, its proximal point is state V (I − Σ⁻¹/penalty)₊ Vᵀ.
  SplitSums shrink(double penalty) {
    const Eigen::ArrayXd values = pairs.values.cwiseSqrt(), shrunk = values - 1 / penalty;
    const MatrixOf<T> half =
        (pairs.vectors * (shrunk / values).sqrt().matrix().asDiagonal()).template cast<T>();
    MatrixOf<T> next = 2 * half.cols() < half.rows()
                           ? product(product(state, half), half.transpose())
                           : product(state, gram(half.transpose()));
    const Residuals sums = parallel_sum(z.cols(), grain(z.rows()), Residuals{}, [&](Block block) {
      Residuals norms;
      for (Index j = block.begin; j < block.end(); ++j) {
        gaps[j] = (point.col(j) - next.col(j)).squaredNorm();
        norms += {gaps[j], (next.col(j) - z.col(j)).squaredNorm(), next.col(j).squaredNorm(),
                  (state.col(j) - next.col(j)).squaredNorm()};
        point.col(j) = 2 * next.col(j) - state.col(j);
      }
      return norms;
    });
    z.swap(next);
    return {sums, shrunk.sum()};
  }

  void rescale(double factor) { rescale_split(factor, point.data(), state.data(), point.size()); }
};

}  // namespace subspan
