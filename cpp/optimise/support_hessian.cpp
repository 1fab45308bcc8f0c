#include "optimise/support_hessian.hpp"

#include <algorithm>
#include <span>

#include "runtime/simd.hpp"

namespace subspan {
namespace {

constexpr Index kPanel = SupportHessian::kPanel;

struct Square {  // weight v vᵀ
  const double* v;
  double weight;
};

// Adds the squares to the panel of columns from `first` on, from its diagonal down.
void add_to_panel(std::span<const Square> squares, Index first, Matrix& matrix) {
  const Index size = matrix.rows();
  double* panel = matrix.col(first).data();
  vectorised([=](auto width) SUBSPAN_INLINE {
    constexpr Index kLanes = decltype(width)::value / sizeof(double);
    using Pack = typename Packed<double, kLanes>::Type;
    for (Index row = first; row < size; row += kLanes) {
      Pack sums[kPanel] = {};
      for (const Square& square : squares) {
        const Pack part = square.weight * *reinterpret_cast<const Pack*>(square.v + row);
        SUBSPAN_UNROLL(8)
        for (Index j = 0; j < kPanel; ++j) sums[j] += square.v[first + j] * part;
      }
      SUBSPAN_UNROLL(8)
      for (Index j = 0; j < kPanel; ++j)
        *reinterpret_cast<Pack*>(panel + j * size + row) += sums[j];
    }
  });
}

// Subtracts a square from the rest of the panel that holds it as column j, and its share from v.
void eliminate(Square square, Index j, Matrix& matrix, double* v) {
  const Index size = matrix.rows(), first = j - j % kPanel;
  double* entries = matrix.data();
  vectorised([=](auto width) SUBSPAN_INLINE {
    constexpr Index kLanes = decltype(width)::value / sizeof(double);
    using Pack = typename Packed<double, kLanes>::Type;
    for (Index k = j + 1; k <= first + kPanel; ++k) {
      const bool is_v = k == first + kPanel;
      double* target = is_v ? v : entries + k * size;
      const double weight = square.weight * (is_v ? v[j] : square.v[k]);
      for (Index row = first; row < size; row += kLanes) {
        *reinterpret_cast<Pack*>(target + row) +=
            weight * *reinterpret_cast<const Pack*>(square.v + row);
      }
    }
  });
}

}  // namespace

void SupportHessian::set_support(const std::vector<int>& support) {
  std::vector<Square> changes;
  auto was = support_.cbegin(), is = support.cbegin();
  while (was != support_.cend() || is != support.cend()) {
    if (is == support.cend() || (was != support_.cend() && *was < *is)) {
      changes.push_back({atoms_.col(*was++).data(), -1});
    } else if (was == support_.cend() || *is < *was) {
      changes.push_back({atoms_.col(*is++).data(), 1});
    } else {
      ++was, ++is;
    }
  }
  support_ = support;
  if (changes.size() >= support.size()) {
    sum_.setZero();
    changes.clear();
    for (const int atom : support) changes.push_back({atoms_.col(atom).data(), 1});
  }
  for (Index first = 0; first < sum_.cols(); first += kPanel) {
    add_to_panel(changes, first, sum_);
    if (sum_.cols() > 256) poll();
  }
}

void SupportHessian::solve(double ridge, Vector& v) const {
  // ridge H = (L + D) D⁻¹ (L + D)ᵀ, where L is strictly lower triangular.
  const Index size = sum_.cols();
  Matrix lower = sum_;
  std::vector<Square> columns;  // Those of L, with the weights −D⁻¹.
  columns.reserve(size);
  v.head(size) *= ridge;
  for (Index j = 0; j < size; ++j) {
    const Index first = j - j % kPanel;
    if (j == first) add_to_panel(columns, first, lower);
    // What the earlier rows leave of a sum of squares is negative only by rounding.
    const double pivot = std::max(lower(j, j), 0.0);
    for (Index i = first; i <= j; ++i) lower(i, j) = 0;
    columns.push_back({lower.col(j).data(), -1 / (j > 0 || pivot == 0 ? pivot + ridge : pivot)});
    eliminate(columns.back(), j, lower, v.data());
  }
  for (Index j = size - 1; j >= 0; --j) {
    const Index rest = size - 1 - j;
    v[j] = (lower.col(j).tail(rest).dot(v.segment(j + 1, rest)) - v[j]) * columns[j].weight;
  }
}

}  // namespace subspan
