#include "linalg/laplacian.hpp"

#include <stdexcept>

#include "linalg/coefficients.hpp"

namespace subspan {
namespace {

constexpr Index kRows = 8;
using Rows = Eigen::Array<double, kRows, Eigen::Dynamic>;
using Column = Eigen::Array<double, kRows, 1>;

// Conjugate gradients on eight rows at once, which share each pass over A.
Rows conjugate_gradients(const SparseView& a, const Column& shifts, Rows residual) {
  const Index n = a.cols();
  const int* starts = a.outerIndexPtr();
  Rows solution = Rows::Zero(kRows, n), direction = residual, image(kRows, n);
  Column squares = residual.square().rowwise().sum();
  const Column target = 1e-20 * squares;
  for (Index step = 0; (squares > target).any(); ++step) {
    if (step > 10 * n + 1000) throw std::domain_error("the graph's system is too ill-conditioned");
    Column curvature = Column::Zero(), next = Column::Zero();
    for (Index j = 0; j < n; ++j) {
      combine_columns(direction.data(), kRows, kRows, a.innerIndexPtr() + starts[j],
                      a.valuePtr() + starts[j], starts[j + 1] - starts[j], 0.0, &image(0, j));
      image.col(j) += shifts * direction.col(j);
      curvature += image.col(j) * direction.col(j);
    }
    const Column length = (squares > target).select(squares / curvature, 0);
    for (Index j = 0; j < n; ++j) {
      solution.col(j) += length * direction.col(j);
      next += (residual.col(j) -= length * image.col(j)).square();
    }
    const Column carried = (squares > target).select(next / squares, 0);
    direction = residual + direction.colwise() * carried;
    squares = next;
    poll();
  }
  return solution;
}

}  // namespace

Sparse neighbour_laplacian(const View& x, Index neighbors) {
  // x_i is nearest to x_j where x_iᵀx_j − ‖x_i‖²/2 is largest. Centring keeps that accurate, and a
  // constant makes it positive.
  const Index d = x.rows(), n = x.cols();
  Matrix atoms(d + 1, n);
  atoms.topRows(d) = x.colwise() - x.rowwise().mean();
  const Eigen::RowVectorXd squares = atoms.topRows(d).colwise().squaredNorm();
  atoms.row(d) = 2 * squares.maxCoeff() + 1e-300 - squares.array() / 2;
  Matrix codes = atoms;
  codes.row(d).setOnes();
  const Sparse picks = top_k(FactoredView<double>{view(atoms), view(codes)}, {neighbors, false});
  Sparse edges = picks + Sparse(picks.transpose());
  edges.coeffs() = 1;
  const Vector degrees = edges * Vector::Ones(n);
  return Sparse(degrees.asDiagonal()) - edges;
}

Matrix solve_shifted(const SparseView& a, const Vector& shifts, Matrix b) {
  parallel_blocks(b.rows(), kRows, [&](Block block) {
    Rows right = Rows::Zero(kRows, b.cols());
    Column part = Column::Ones();
    right.topRows(block.size) = b.middleRows(block.begin, block.size);
    part.head(block.size) = shifts.segment(block.begin, block.size);
    b.middleRows(block.begin, block.size) =
        conjugate_gradients(a, part, std::move(right)).topRows(block.size);
  });
  return b;
}

}  // namespace subspan
