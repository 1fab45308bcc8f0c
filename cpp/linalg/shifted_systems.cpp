#include "linalg/shifted_systems.hpp"

#include <stdexcept>

#include "linalg/kernels.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

constexpr Index kRows = 8;
using Rows = Eigen::Array<double, kRows, Eigen::Dynamic>;
using Column = Eigen::Array<double, kRows, 1>;

// Conjugate gradients on eight rows at once, which share each pass over A.
Rows conjugate_gradients(const SparseView& a, const Column& shifts, Rows residual) {
  const Index n = a.cols();
  Rows solution = Rows::Zero(kRows, n), direction = residual, image(kRows, n);
  Column squares = residual.square().rowwise().sum();
  const Column target = 1e-20 * squares;
  for (Index step = 0; (squares > target).any(); ++step) {
    if (step > 10 * n + 1000) throw std::domain_error("the graph's system is too ill-conditioned");
    Column curvature = Column::Zero(), next = Column::Zero();
    for (Index j = 0; j < n; ++j) {
      times_sparse_column(direction, a, j, 0.0, &image(0, j));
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
