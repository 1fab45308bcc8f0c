#include "dictionary/kinds.hpp"

namespace subspan {
namespace {

// The residuals that are screened together: their sums fill eight AVX2 registers.
constexpr Index kWidth = 64;

SUBSPAN_WIDE bool any_beyond(const float* values, const float* offsets, const float* floors) {
  int any = 0;
#pragma omp simd reduction(| : any)
  for (Index j = 0; j < kWidth; ++j) any |= std::abs(values[j] - offsets[j]) > floors[j] ? -1 : 0;
  return any != 0;
}

class SparseDictionary final : public Dictionary {
 public:
  explicit SparseDictionary(Sparse x) {
    x_.swap(x);
    rounded_ = x_.coeffs().cast<float>();
  }

  Index size() const override { return x_.cols(); }
  Index batch() const override { return 4 * kWidth; }

  void inner(std::span<const int> rows, std::span<const int> cols, Matrix& out,
             Scratch& scratch) const override {
    // The `cols` atoms become dense on the features that they use, one atom in each row.
    std::vector<int>& slots = scratch.slots;
    slots.resize(x_.rows(), -1);
    int used = 0;
    for_entries(cols, [&](Index, int feature, double) {
      if (slots[feature] < 0) slots[feature] = used++;
    });
    const Index width = std::ssize(cols), stride = (width + 3) / 4 * 4;
    scratch.left.setZero(stride, used);
    for_entries(cols,
                [&](Index j, int feature, double value) { scratch.left(j, slots[feature]) = value; });

    const bool symmetric = rows.data() == cols.data() && rows.size() == cols.size();
    scratch.right.resize(stride, std::ssize(rows));
    scratch.indices.resize(used + 1);
    scratch.values.resize(used + 1);
    for (Index i = 0; i < std::ssize(rows); ++i) {
      Index count = 0;
      for_entries(rows.subspan(i, 1), [&](Index, int feature, double value) {
        scratch.indices[count] = slots[feature];
        scratch.values[count] = value;
        count += slots[feature] >= 0;
      });
      const Index length = symmetric ? std::min(stride, (i + 16) / 16 * 16) : stride;
      combine_columns(scratch.left.data(), stride, length, scratch.indices.data(),
                      scratch.values.data(), count, 0.0, scratch.right.col(i).data());
    }
    if (symmetric) {
      out = scratch.right.topRows(width).selfadjointView<Eigen::Upper>();
    } else {
      out = scratch.right.topRows(width).transpose();
    }
    for_entries(cols, [&](Index, int feature, double) { slots[feature] = -1; });
  }

  void screen(std::span<Fit* const> fits, Scratch& scratch) const override {
    for (std::size_t first = 0; first < fits.size(); first += kWidth) {
      screen_group(fits.subspan(first, std::min<std::size_t>(kWidth, fits.size() - first)), scratch);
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

  void screen_group(std::span<Fit* const> fits, Scratch& scratch) const {
    alignas(64) float values[kWidth] = {}, offsets[kWidth] = {}, floors[kWidth] = {};
    const Index count = std::ssize(fits), width = count > 32 ? kWidth : count > 8 ? 32 : 8;
    scratch.residuals.setZero(width, x_.rows());
    Vector residual(x_.rows());
    for (Index j = 0; j < count; ++j) {
      const Fit& fit = *fits[j];
      residual = x_.col(fit.sample);
      for_entries(fit.atoms, [&](Index k, int feature, double value) {
        residual[feature] -= fit.weights[k] * value;
      });
      scratch.residuals.row(j) = residual.cast<float>();
      offsets[j] = float(fit.offset);
      floors[j] = float(fit.candidates.floor());
    }
    const int* starts = x_.outerIndexPtr();
    for (Index atom = 0; atom < size(); ++atom) {
      if (atom % 4096 == 0) poll();
      combine_columns(scratch.residuals.data(), width, width, x_.innerIndexPtr() + starts[atom],
                      rounded_.data() + starts[atom], starts[atom + 1] - starts[atom], 0.f, values);
      if (!any_beyond(values, offsets, floors)) continue;
      for (Index j = 0; j < count; ++j) {
        if (std::abs(values[j] - offsets[j]) <= floors[j]) continue;
        fits[j]->candidates.offer(atom, values[j] - offsets[j]);
        floors[j] = float(fits[j]->candidates.floor());
      }
    }
  }

  Sparse x_;
  VectorOf<float> rounded_;
};

}  // namespace

std::unique_ptr<Dictionary> sparse_dictionary(Sparse x) {
  return std::make_unique<SparseDictionary>(std::move(x.markAsRValue()));
}

}  // namespace subspan
