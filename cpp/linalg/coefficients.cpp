#include "linalg/coefficients.hpp"

#include "linalg/products.hpp"

namespace subspan {
namespace {

struct Workspace {
  std::vector<TopK> selectors;
  std::tuple<Matrix, MatrixOf<float>> tiles;
};

template <class T>
void offer_block(const ViewOf<T>& c, Block block, Workspace& work) {
  for (Index j = 0; j < block.size; ++j) {
    work.selectors[j].offer(0, c.col(block.begin + j).data(), c.rows());
  }
}

void offer_block(const SparseView& c, Block block, Workspace& work) {
  for (Index j = 0; j < block.size; ++j) {
    for (SparseView::InnerIterator entry(c, block.begin + j); entry; ++entry) {
      work.selectors[j].offer(entry.index(), entry.value());
    }
  }
}

template <class T>
void offer_block(const FactoredView<T>& c, Block block, Workspace& work) {
  const ViewOf<T> codes(c.codes.col(block.begin).data(), c.codes.rows(), block.size);
  stream_products<T>(c.atoms, codes, std::get<MatrixOf<T>>(work.tiles),
                     [&](Index j, Index first, const T* values, Index length) {
                       work.selectors[j].offer(first, values, length);
                     });
}

std::pair<Index, Index> shape(const Coefficients& c) {
  return std::visit(
      Overloaded{[]<class T>(const FactoredView<T>& f) {
                   return std::pair(f.atoms.cols(), f.codes.cols());
                 },
                 [](const auto& matrix) { return std::pair(matrix.rows(), matrix.cols()); }},
      c);
}

}  // namespace

Matrix residual(const View& x, const Matrix& c) {
  Matrix errors = evaluate(x);
  multiply<double>(x, c, errors, -1, 1);
  return errors;
}

Matrix residual(const View& x, const Factored& c) {
  Vector scales = Vector::Ones(x.cols());
  if (c.zero_diagonal) scales += factor_diagonal(view(c));
  Matrix errors = evaluate(x * scales.asDiagonal());
  multiply<double>(product(x, c.atoms.transpose()), c.codes, errors, -1, 1);
  return errors;
}

Matrix residual(const View& x, const DenseOrFactored& c) {
  return std::visit([&](const auto& matrix) { return residual(x, matrix); }, c);
}

template <class T>
MatrixOf<T> to_dense(const FactoredView<T>& c) {
  MatrixOf<T> dense = product(c.atoms.transpose(), c.codes);
  if (c.zero_diagonal) dense.diagonal().setZero();
  return dense;
}

template <class T>
Vector factor_diagonal(const FactoredView<T>& c) {
  return c.atoms.cwiseProduct(c.codes).colwise().sum().transpose().template cast<double>();
}

Sparse top_k(const Coefficients& c, const Selection& selection, bool skip_diagonal) {
  const auto [rows, n] = shape(c);
  Progress progress(n);
  PerThread<Workspace> workspaces;
  const Index block_size = std::clamp<Index>(n / 8, 64, 384);
  return build_columns(rows, n, block_size, [&](Block block, ColumnWriter& writer) {
    Workspace& work = workspaces[block];
    work.selectors.resize(block.size);
    for (Index j = 0; j < block.size; ++j)
      work.selectors[j].reset(selection, skip_diagonal ? block.begin + j : -1);
    std::visit([&](const auto& matrix) { offer_block(matrix, block, work); }, c);
    for (TopK& selector : work.selectors) writer.append(selector.finish());
    progress.advance(block.size);
  });
}

template Matrix to_dense(const FactoredView<double>&);
template MatrixOf<float> to_dense(const FactoredView<float>&);
template Vector factor_diagonal(const FactoredView<double>&);
template Vector factor_diagonal(const FactoredView<float>&);

}  // namespace subspan
