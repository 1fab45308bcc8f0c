#include "dictionary/kinds.hpp"
#include "linalg/products.hpp"

namespace subspan {
namespace {

// Forms AᵀB in `tile`, a few rows at a time, and hands each piece of column j to
// visit(j, first row, values, length) while it is in cache.
template <class T, class Visit>
void stream_products(const ViewOf<T>& a, const ViewOf<T>& b, MatrixOf<T>& tile, Visit&& visit) {
  // A long inner dimension makes the product dominate, and that prefers tall tiles.
  const Index height = std::min<Index>(a.rows() > 128 ? 2048 : 512, a.cols());
  if (tile.rows() != height || tile.cols() < b.cols()) tile.resize(height, b.cols());
  for (Index first = 0; first < a.cols(); first += height) {
    const Index rows = std::min(height, a.cols() - first);
    multiply<T>(a.middleCols(first, rows).transpose(), b, tile.topLeftCorner(rows, b.cols()));
    for (Index j = 0; j < b.cols(); ++j) visit(j, first, tile.col(j).data(), rows);
    poll();
  }
}

template <class T>
class DenseDictionary final : public Dictionary {
 public:
  explicit DenseDictionary(const ViewOf<T>& x) : x_(x), rounded_(x) {}

  Index size() const override { return x_.cols(); }
  Index batch() const override { return 256; }

  void inner(std::span<const int> rows, std::span<const int> cols, Matrix& out,
             Scratch& scratch) const override {
    out.resize(std::ssize(rows), std::ssize(cols));
    const auto left = gather(rows, scratch.left);
    if (rows.data() == cols.data() && rows.size() == cols.size()) {
      out.setZero().template selfadjointView<Eigen::Lower>().rankUpdate(left.transpose());
      out.template triangularView<Eigen::StrictlyUpper>() = out.transpose();
    } else {
      out.noalias() = left.transpose() * gather(cols, scratch.right);
    }
  }

  void screen(std::span<Fit* const> fits, Scratch& scratch) const override {
    // The residuals are formed in float64, so a small one keeps its relative accuracy.
    scratch.residuals.resize(x_.rows(), std::ssize(fits));
    Vector residual;
    for (Index j = 0; j < std::ssize(fits); ++j) {
      const Fit& fit = *fits[j];
      residual = x_.col(fit.sample).template cast<double>();
      for (std::size_t k = 0; k < fit.atoms.size(); ++k) {
        residual -= fit.weights[k] * x_.col(fit.atoms[k]).template cast<double>();
      }
      scratch.residuals.col(j) = residual.cast<float>();
    }
    stream_products<float>(rounded_.view, view(scratch.residuals), scratch.tile,
                           [&](Index j, Index first, float* values, Index length) {
                             const float offset = float(fits[j]->offset);
                             for (Index i = 0; offset != 0 && i < length; ++i) values[i] -= offset;
                             fits[j]->candidates.offer(first, values, length);
                           });
  }

 private:
  auto gather(std::span<const int> atoms, Matrix& buffer) const {
    if (buffer.cols() < std::ssize(atoms)) buffer.resize(x_.rows(), 2 * std::ssize(atoms));
    for (Index k = 0; k < std::ssize(atoms); ++k) {
      buffer.col(k) = x_.col(atoms[k]).template cast<double>();
    }
    return buffer.leftCols(std::ssize(atoms));
  }

  ViewOf<T> x_;
  Converted<float> rounded_;
};

}  // namespace

template <class T>
std::unique_ptr<Dictionary> dense_dictionary(const ViewOf<T>& x) {
  return std::make_unique<DenseDictionary<T>>(x);
}

template std::unique_ptr<Dictionary> dense_dictionary(const View&);
template std::unique_ptr<Dictionary> dense_dictionary(const ViewOf<float>&);

}  // namespace subspan
