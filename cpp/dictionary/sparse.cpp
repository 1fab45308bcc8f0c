#include "dictionary/kinds.hpp"
#include "linalg/sparse_screen.hpp"

namespace subspan {
namespace {

constexpr Index kWidth = SparseScreen::kWidth;

class SparseDictionary final : public Dictionary {
 public:
  explicit SparseDictionary(Sparse x) : screen_(view(x)) { x_.swap(x); }

  Index size() const override { return x_.cols(); }
  Index batch() const override { return 8 * kWidth; }

  void inner(std::span<const int> rows, std::span<const int> cols, Matrix& out,
             Scratch& scratch) const override {
    // The `cols` atoms become dense, one in each row. If they use few of the features, the others
    // share the first column, which stays zero.
    const int* starts = x_.outerIndexPtr();
    Index entries = 0;
    for (const int atom : cols) entries += starts[atom + 1] - starts[atom];
    const bool is_compact = 8 * entries < x_.rows();
    std::vector<int>& slots = scratch.slots;
    int used = int(x_.rows());
    if (is_compact) {
      slots.resize(x_.rows(), 0);
      used = 1;
      for_entries(cols, [&](Index, int feature, double) {
        if (slots[feature] == 0) slots[feature] = used++;
      });
    }
    const Index width = std::ssize(cols), stride = (width + 7) / 8 * 8;
    scratch.left.setZero(stride, used);
    for_entries(cols, [&](Index j, int feature, double value) {
      scratch.left(j, is_compact ? slots[feature] : feature) = value;
    });

    // Strips of 32 atoms stay in cache while the `rows` atoms pass.
    const bool symmetric = rows.data() == cols.data() && rows.size() == cols.size();
    scratch.right.resize(stride, std::ssize(rows));
    for (Index first = 0; first < stride; first += 32) {
      for (Index i = symmetric ? first : 0; i < std::ssize(rows); ++i) {
        const Index begin = starts[rows[i]], count = starts[rows[i] + 1] - begin;
        const int* features = x_.innerIndexPtr() + begin;
        if (is_compact) {
          scratch.indices.resize(count);
          for (Index k = 0; k < count; ++k) scratch.indices[k] = slots[features[k]];
          features = scratch.indices.data();
        }
        combine_columns(scratch.left.data() + first, stride, std::min<Index>(32, stride - first),
                        features, x_.valuePtr() + begin, count, 0.0, &scratch.right(first, i));
      }
    }
    if (symmetric) {
      out = scratch.right.topRows(width).selfadjointView<Eigen::Upper>();
    } else {
      out = scratch.right.topRows(width).transpose();
    }
    if (is_compact) for_entries(cols, [&](Index, int feature, double) { slots[feature] = 0; });
  }

  void screen(std::span<Fit* const> fits, Scratch&) const override {
    for (std::size_t first = 0; first < fits.size(); first += kWidth) {
      screen_group(fits.subspan(first, std::min<std::size_t>(kWidth, fits.size() - first)));
    }
  }

 private:
  template <class Visit>
  void for_entries(std::span<const int> atoms, Visit visit) const {
    for (Index k = 0; k < std::ssize(atoms); ++k) {
      for (Sparse::InnerIterator entry(x_, atoms[k]); entry; ++entry) {
        visit(k, entry.index(), entry.value());
      }
    }
  }

  void screen_group(std::span<Fit* const> fits) const {
    SparseScreen::Vectors residuals = SparseScreen::Vectors::Zero(kWidth, x_.rows());
    std::array<float, kWidth> offsets{};
    std::vector<TopK*> selectors;
    Vector residual(x_.rows());
    for (Index j = 0; j < std::ssize(fits); ++j) {
      Fit& fit = *fits[j];
      residual = x_.col(fit.sample);
      for_entries(fit.atoms, [&](Index k, int feature, double value) {
        residual[feature] -= fit.weights[k] * value;
      });
      residuals.row(j) = residual.cast<float>();
      offsets[j] = float(fit.offset);
      selectors.push_back(&fit.candidates);
    }
    screen_.offer(residuals, selectors, offsets);
  }

  Sparse x_;
  SparseScreen screen_;
};

}  // namespace

std::unique_ptr<Dictionary> sparse_dictionary(Sparse x) {
  return std::make_unique<SparseDictionary>(std::move(x.markAsRValue()));
}

}  // namespace subspan
