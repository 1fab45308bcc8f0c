#include "dictionary/kinds.hpp"

namespace subspan {
namespace {

template <class T>
class GramDictionary final : public Dictionary {
 public:
  GramDictionary(MatrixOf<T> gram, std::unique_ptr<Dictionary> exact)
      : gram_(std::move(gram)), exact_(std::move(exact)) {}

  Index size() const override { return gram_.cols(); }

  // One fit at a time finds its columns still in cache at its next screen.
  Index batch() const override { return 1; }

  void inner(std::span<const int> rows, std::span<const int> cols, Matrix& out,
             Scratch& scratch) const override {
    if (exact_) return exact_->inner(rows, cols, out, scratch);
    const bool symmetric = rows.data() == cols.data() && rows.size() == cols.size();
    out.resize(std::ssize(rows), std::ssize(cols));
    for (Index j = 0; j < out.cols(); ++j) {
      const T* column = gram_.col(cols[j]).data();
      for (Index i = symmetric ? j : 0; i < out.rows(); ++i) out(i, j) = column[rows[i]];
    }
    if (symmetric) out.template triangularView<Eigen::StrictlyUpper>() = out.transpose();
  }

  void screen(std::span<Fit* const> fits, Scratch& scratch) const override {
    constexpr Index kChunk = 2048;
    alignas(64) T correlations[kChunk];
    std::vector<T> weights;
    for (Fit* fit : fits) {
      scratch.indices = fit->atoms;
      scratch.indices.push_back(fit->sample);
      weights.clear();
      for (const double weight : fit->weights) weights.push_back(T(-weight));
      weights.push_back(1);
      for (Index first = 0; first < size(); first += kChunk) {
        const Index length = std::min(kChunk, size() - first);
        if (fit->offset != 0) std::fill_n(correlations, length, T(-fit->offset));
        combine_columns(gram_.data() + first, size(), length, scratch.indices.data(),
                        weights.data(), std::ssize(weights), T(fit->offset != 0), correlations);
        fit->candidates.offer(first, correlations, length);
      }
    }
  }

 private:
  MatrixOf<T> gram_;
  std::unique_ptr<Dictionary> exact_;
};

}  // namespace

std::unique_ptr<Dictionary> gram_dictionary(Matrix gram) {
  return std::make_unique<GramDictionary<double>>(std::move(gram), nullptr);
}

std::unique_ptr<Dictionary> rounded_gram_dictionary(MatrixOf<float> gram,
                                                    std::unique_ptr<Dictionary> exact) {
  return std::make_unique<GramDictionary<float>>(std::move(gram), std::move(exact));
}

}  // namespace subspan
