#include "affinity/symmetric.hpp"

#include <array>
#include <bit>
#include <numeric>

#include "affinity/transpose_sum.hpp"
#include "linalg/products.hpp"

namespace subspan {
namespace {

// A column's magnitudes below `cut` are dropped, and the others are multiplied by `scale`.
struct ColumnRule {
  double cut = 0;
  double scale = 0.5;

  template <class T>
  T operator()(T value) const {
    return std::abs(value) >= T(cut) ? T(scale) * std::abs(value) : T(0);
  }
};

// The rule that keeps a share rho of the ℓ1 norm. Sorting would dominate, so the magnitudes are
// first summed in bins of 1/32 octave below the maximum, and only the bin of the cut is sorted.
template <class T>
ColumnRule share_rule(const T* values, Index length, double rho, std::vector<double>& boundary) {
  if (length == 0) return {};
  const double largest = Eigen::Map<const VectorOf<T>>(values, length).cwiseAbs().maxCoeff();
  if (largest < std::numeric_limits<T>::min()) return {0, 0};
  if (rho >= 1) return {0, 1 / largest};

  constexpr std::uint64_t kBins = 384;
  const std::uint64_t top = std::bit_cast<std::uint64_t>(largest) >> 47;
  const auto bin_of = [top](double magnitude) {
    return std::min(top - (std::bit_cast<std::uint64_t>(magnitude) >> 47), kBins - 1);
  };
  std::array<double, kBins> sums{};
  for (Index i = 0; i < length; ++i) sums[bin_of(std::abs(values[i]))] += std::abs(values[i]);
  double missing = rho * std::accumulate(sums.begin(), sums.end(), 0.0);
  std::uint64_t bin = 0;
  while (bin + 1 < kBins && sums[bin] < missing) missing -= sums[bin++];

  boundary.clear();
  for (Index i = 0; i < length; ++i) {
    if (bin_of(std::abs(values[i])) == bin) boundary.push_back(std::abs(values[i]));
  }
  std::sort(boundary.begin(), boundary.end(), std::greater<>());
  double cut = 0;
  for (auto next = boundary.begin(); next != boundary.end() && missing > 0; ++next) {
    missing -= cut = *next;
  }
  return {cut, 1 / largest};
}

// out = rule(C) + rule(C)ᵀ. It reads a pair of tiles before it writes them, so `out` may be C.
template <class T>
void add_transpose(const ViewOf<T>& c, const std::vector<ColumnRule>& rules, MatrixOf<T>& out) {
  constexpr Index kSide = 64;
  for_lower_tiles(c.cols(), kSide, [&](Index row, Index col, Index height, Index width) {
    Eigen::Matrix<T, kSide, kSide> lower, upper;
    const auto load = [&](auto& tile, Index top, Index left, Index rows, Index cols) {
      for (Index j = 0; j < cols; ++j) {
        const ColumnRule rule = rules[left + j];
        const T* column = c.col(left + j).data() + top;
        for (Index i = 0; i < rows; ++i) tile(i, j) = rule(column[i]);
      }
    };
    load(lower, row, col, height, width);
    load(upper, col, row, width, height);
    auto sum = lower.topLeftCorner(height, width);
    sum += upper.topLeftCorner(width, height).transpose();
    out.block(row, col, height, width) = sum;
    out.block(col, row, width, height) = sum.transpose();
  });
}

// H + Hᵀ, where change(block, column) turns each column of |C| into H's.
template <class Change>
Sparse sum_of_scaled(const SparseView& c, Change change) {
  const int* starts = c.outerIndexPtr();
  Vector values = allocate_vector(starts[c.cols()]);
  parallel_blocks(c.cols(), 4096, [&](Block block) {
    for (Index j = block.begin; j < block.end(); ++j) {
      auto column = values.segment(starts[j], starts[j + 1] - starts[j]);
      column = entries_of(c, j).cwiseAbs();
      if (column.size() > 0) change(block, column);
    }
  });
  return transpose_sum(c, values);
}

// rule_of(values, length, scratch) gives each column's rule.
template <class RuleOf>
AnyMatrix apply_rules(const Coefficients& c, RuleOf rule_of) {
  PerThread<std::vector<double>> scratch;
  const auto dense = [&]<class T>(const ViewOf<T>& matrix, MatrixOf<T> out) {
    std::vector<ColumnRule> rules(matrix.cols());
    parallel_blocks(matrix.cols(), grain(matrix.rows()), [&](Block block) {
      for (Index j = block.begin; j < block.end(); ++j) {
        rules[j] = rule_of(matrix.col(j).data(), matrix.rows(), scratch[block]);
      }
    });
    add_transpose(matrix, rules, out);
    return out;
  };
  const auto sparse = [&](const SparseView& matrix) -> AnyMatrix {
    return sum_of_scaled(matrix, [&](Block block, Eigen::Ref<Vector> column) {
      column = column.unaryExpr(rule_of(column.data(), column.size(), scratch[block]));
    });
  };
  return std::visit(Overloaded{sparse,
                               [&]<class T>(const ViewOf<T>& matrix) -> AnyMatrix {
                                 return dense(matrix, allocate<T>(matrix.rows(), matrix.cols()));
                               },
                               [&]<class T>(const FactoredView<T>& factors) -> AnyMatrix {
                                 MatrixOf<T> whole = to_dense(factors);
                                 const ViewOf<T> matrix = view(whole);
                                 return dense(matrix, std::move(whole));
                               }},
                    c);
}

}  // namespace

AnyMatrix symmetric_affinity(const Coefficients& c) {
  return apply_rules(c, [](const auto*, Index, auto&) { return ColumnRule{}; });
}

Sparse scaled_affinity(const SparseView& kept, ColumnScale scale) {
  return sum_of_scaled(kept, [scale](Block, Eigen::Ref<Vector> column) {
    double norm = 1;
    if (const double largest = column.maxCoeff(); scale != ColumnScale::kNone && largest > 0) {
      column /= largest;  // So that the norm cannot overflow.
      if (scale == ColumnScale::kL1) norm = std::accumulate(column.begin(), column.end(), 0.0);
      if (scale == ColumnScale::kL2) {
        norm = std::sqrt(std::inner_product(column.begin(), column.end(), column.begin(), 0.0));
      }
    }
    column *= 0.5 / norm;
  });
}

AnyMatrix l1_share_affinity(const Coefficients& c, double rho) {
  return apply_rules(c, [rho](const auto* values, Index length, std::vector<double>& scratch) {
    return share_rule(values, length, rho, scratch);
  });
}

}  // namespace subspan
