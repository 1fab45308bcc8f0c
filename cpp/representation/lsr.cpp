#include "representation/lsr.hpp"

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "linalg/sparse_screen.hpp"

namespace subspan {
namespace {

// With XXᵀ + λI = LLᵀ and F = L⁻¹X, C is FᵀF. Leaving sample j out of its own fit divides column j
// by 1 − ‖f_j‖² (Sherman and Morrison). The affine form centres X and adds 11ᵀ/n.
Factored factored_lsr(Matrix x, const LsrOptions& options) {
  if (options.affine) x.colwise() -= Vector(x.rowwise().mean());
  Cholesky(gram(x.transpose()), options.lambda).solve_lower_in_place(x);
  if (options.affine) {
    x.conservativeResize(x.rows() + 1, Eigen::NoChange);
    x.bottomRows(1).setConstant(1 / std::sqrt(double(x.cols())));
  }
  Vector scales = Vector::Ones(x.cols());
  if (options.zero_diagonal) {
    scales = (1 - evaluate(x.colwise().squaredNorm()).array()).max(1e-15).inverse().transpose();
  }
  Matrix codes = evaluate(x * scales.asDiagonal());
  return {std::move(x), std::move(codes), options.zero_diagonal};
}

}  // namespace

Matrix lsr_from_gram(Matrix gram, const LsrOptions& options) {
  // With P = (G + λI)⁻¹, C is I − λP, or −P_ij / P_jj off a zero diagonal. The affine form first
  // takes P11ᵀP / 1ᵀP1 from P.
  Matrix c = Cholesky(std::move(gram), options.lambda).inverse();
  const Vector sums = options.affine ? Vector(c.colwise().sum()) : Vector();
  const double total = sums.sum();
  parallel_for(c.cols(), grain(c.rows()), [&](Index j) {
    if (options.affine) c.col(j) -= sums[j] / total * sums;
    c.col(j) *= options.zero_diagonal ? -1 / c(j, j) : -options.lambda;
    c(j, j) = options.zero_diagonal ? 0 : c(j, j) + 1;
  });
  return c;
}

Matrix sparse_lsr_core(const SparseView& x, double lambda) {
  return Cholesky(gram_as<double>(view(Sparse(x.transpose()))), lambda).inverse();
}

Sparse sparse_lsr_top_k(const SparseView& x, const View& core, bool zero_diagonal,
                        const Selection& selection) {
  const Index d = x.rows(), n = x.cols();
  const SparseScreen screen(x);
  Progress progress(n);
  return build_columns(n, n, SparseScreen::kWidth, [&](Block block, ColumnWriter& writer) {
    SparseScreen::Vectors codes = SparseScreen::Vectors::Zero(SparseScreen::kWidth, d);
    std::vector<TopK> selectors(block.size);
    std::vector<TopK*> pointers;
    Vector code(d);
    for (Index j = block.begin; j < block.end(); ++j) {
      times_sparse_column(core, x, j, 0.0, code.data());
      if (zero_diagonal) code /= std::max(1 - x.col(j).dot(code), 1e-15);
      codes.row(j - block.begin) = code.cast<float>();
      pointers.emplace_back(&selectors[j - block.begin])->reset(selection, j);
    }
    screen.offer(codes, pointers, {});
    for (TopK& selector : selectors) writer.append(selector.finish());
    progress.advance(block.size);
  });
}

DenseOrFactored lsr(const AnyView& x, const LsrOptions& options) {
  return std::visit(
      [&]<class X>(const X& data) -> DenseOrFactored {
        if (3 * data.rows() >= 2 * data.cols())
          return lsr_from_gram(gram_as<double>(data), options);
        return factored_lsr(evaluate(data.template cast<double>()), options);
      },
      x);
}

}  // namespace subspan
