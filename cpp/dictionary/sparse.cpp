#include <mutex>
#include <optional>

#include "dictionary/kinds.hpp"
#include "linalg/integer_screen.hpp"
#include "runtime/compiler.hpp"

namespace subspan {
namespace {

constexpr Index kWidth = SparseScreen::kWidth;
constexpr Index kStrip = 32;

class SparseDictionary final : public Dictionary {
 public:
  explicit SparseDictionary(Sparse x) { x_.swap(x); }

  Index size() const override { return x_.cols(); }
  Index batch() const override { return 8 * kWidth; }

  void inner(std::span<const int> rows, std::span<const int> cols, Matrix& out,
             Scratch& scratch) const override {
    // A strip of the `cols` atoms becomes dense, one in each row, and stays in cache while the
    // `rows` atoms pass. If they use few of the features, the others share the first column.
    const int* starts = x_.outerIndexPtr();
    const bool symmetric = rows.data() == cols.data() && rows.size() == cols.size();
    const bool is_compact = 8 * kStrip * x_.nonZeros() < x_.size();
    std::vector<int>& slots = scratch.slots;
    if (is_compact) slots.resize(x_.rows(), 0);
    scratch.right.resize(std::ssize(cols) + 8, std::ssize(rows));
    for (Index first = 0; first < std::ssize(cols); first += kStrip) {
      const auto strip = cols.subspan(first, std::min(kStrip, std::ssize(cols) - first));
      const Index height = 8 * block_count(std::ssize(strip), 8);
      int used = is_compact ? 1 : int(x_.rows());
      if (is_compact) {
        for_entries(strip, [&](Index, int feature, double) {
          if (slots[feature] == 0) slots[feature] = used++;
        });
      }
      if (scratch.left.size() < height * used) scratch.left.setZero(height, used);
      const auto place = [&](Index j, int feature) -> double& {
        return scratch.left.data()[j + height * (is_compact ? slots[feature] : feature)];
      };
      for_entries(strip, [&](Index j, int feature, double value) { place(j, feature) = value; });
      for (Index i = symmetric ? first : 0; i < std::ssize(rows); ++i) {
        const Index begin = starts[rows[i]], count = starts[rows[i] + 1] - begin;
        const int* features = x_.innerIndexPtr() + begin;
        if (is_compact) {
          scratch.indices.resize(count);
          for (Index k = 0; k < count; ++k) scratch.indices[k] = slots[features[k]];
          features = scratch.indices.data();
        }
        combine_columns(scratch.left.data(), height, height, features, x_.valuePtr() + begin, count,
                        0.0, &scratch.right(first, i));
      }
      // The buffers are left clear for the next strip.
      for_entries(strip, [&](Index j, int feature, double) { place(j, feature) = 0; });
      if (is_compact) for_entries(strip, [&](Index, int feature, double) { slots[feature] = 0; });
    }
    if (symmetric) {
      out = scratch.right.topRows(std::ssize(cols)).selfadjointView<Eigen::Upper>();
    } else {
      out = scratch.right.topRows(std::ssize(cols)).transpose();
    }
  }

  void screen(std::span<Fit* const> fits, Scratch&) const override {
    // A group is rough only if all its fits accept that.
    std::vector<Fit*> sorted(fits.begin(), fits.end());
    std::stable_partition(sorted.begin(), sorted.end(), std::mem_fn(&Fit::accepts_rough));
    for (std::size_t first = 0; first < fits.size(); first += kWidth) {
      screen_group({&sorted[first], std::min<std::size_t>(kWidth, fits.size() - first)});
    }
  }

 private:
  SUBSPAN_INLINE void prefetch_atom(int atom) const {
    for (int i = x_.outerIndexPtr()[atom]; i < x_.outerIndexPtr()[atom + 1]; i += 8) {
      prefetch(x_.valuePtr() + i);
      prefetch(x_.innerIndexPtr() + i);
    }
  }

  template <class Visit>
  void for_entries(std::span<const int> atoms, Visit visit) const {
    for (Index k = 0; k < std::ssize(atoms); ++k) {
      if (k + 2 < std::ssize(atoms)) prefetch_atom(atoms[k + 2]);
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
    IntegerScreen::Floats errors{};
    // Rounding the residuals pays if each feature serves many atoms.
    if (IntegerScreen::kIsFast && fits.back()->accepts_rough && x_.nonZeros() >= 64 * x_.rows()) {
      std::call_once(has_rough_screen_, [&] { rough_screen_.emplace(view(x_)); });
      errors = rough_screen_->offer(residuals, selectors, offsets);
    } else {
      std::call_once(has_screen_, [&] { screen_.emplace(view(x_)); });
      screen_->offer(residuals, selectors, offsets);
    }
    for (Index j = 0; j < std::ssize(fits); ++j) fits[j]->roughness = errors[j];
  }

  Sparse x_;
  // Each screen copies the atoms, so it is built on first use.
  mutable std::optional<SparseScreen> screen_;
  mutable std::optional<IntegerScreen> rough_screen_;
  mutable std::once_flag has_screen_, has_rough_screen_;
};

}  // namespace

std::unique_ptr<Dictionary> sparse_dictionary(Sparse x) {
  return std::make_unique<SparseDictionary>(std::move(x.markAsRValue()));
}

}  // namespace subspan
