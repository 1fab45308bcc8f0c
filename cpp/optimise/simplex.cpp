#include "optimise/simplex.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/kernels.hpp"
#include "linalg/random.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// The tableau's height is a multiple of this, which fills two of the widest registers.
constexpr Index kStrip = 16;
// Exact data makes the vertices degenerate, where the method stalls. So it walks on a b that is
// moved by this share, and takes only the last basis back to the true one.
constexpr double kPerturbation = 1e-9;
constexpr double kRounding = 1e-11;

// One pass subtracts pivot_row pivot_columnᵀ from the tableau, and finds each edge's slope aᵀy and
// squared length.
void eliminate(Simplex::Tableau& tableau, const Vector& basis_signs) {
  const Index height = tableau.entries.rows(), size = basis_signs.size();
  const double *row = tableau.pivot_row.data(), *column = tableau.pivot_column.data();
  const double* signs = basis_signs.data();
  double *entries = tableau.entries.data(), *slopes = tableau.slopes.data();
  double* lengths = tableau.lengths.data();
  vectorised([=](auto width) SUBSPAN_INLINE {
    constexpr Index kLanes = decltype(width)::value / sizeof(double), kCount = kStrip / kLanes;
    using Pack = typename Packed<double, kLanes>::Type;
    for (Index first = 0; first < height; first += kStrip) {
      Pack factor[kCount], slope[kCount] = {}, length[kCount] = {};
      for (Index k = 0; k < kCount; ++k) factor[k] = reinterpret_cast<const Pack*>(row + first)[k];
      for (Index i = 0; i < size; ++i) {
        Pack* strip = reinterpret_cast<Pack*>(entries + i * height + first);
        const double pivot = column[i], sign = signs[i];
#pragma GCC unroll 8
        for (Index k = 0; k < kCount; ++k) {
          const Pack entry = strip[k] - pivot * factor[k];
          strip[k] = entry;
          slope[k] += sign * entry;
          length[k] += entry * entry;
        }
      }
      for (Index k = 0; k < kCount; ++k) {
        reinterpret_cast<Pack*>(slopes + first)[k] = slope[k];
        reinterpret_cast<Pack*>(lengths + first)[k] = length[k];
      }
    }
  });
}

// The edge along which the objective falls fastest, with that rate's square.
Entry steepest_edge(Simplex::Tableau& tableau, double tolerance) {
  const double *slopes = tableau.slopes.data(), *lengths = tableau.lengths.data();
  double* rates = tableau.rates.data();
  const Index count = tableau.rates.size();
  const double steepest = vectorised([=](auto) SUBSPAN_INLINE {
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (Index k = 0; k < count; ++k) {
      const double excess = std::abs(slopes[k]) - 1;
      rates[k] = excess > tolerance ? excess * excess / (1 + lengths[k]) : 0;
      largest = rates[k] > largest ? rates[k] : largest;
    }
    return largest;
  });
  return {int(next_above(rates, 0, count, (1 - kRounding) * steepest, false)), steepest};
}

}  // namespace

Simplex::Simplex(const Vector& b)
    : b_(b), values_(b), signs_(b.size()), inverse_(Matrix::Identity(b.size(), b.size())) {
  const double shift = kPerturbation * b.lpNorm<Eigen::Infinity>();
  Random random(0, 0);
  for (int k = 0; k < b.size(); ++k) {
    basis_.push_back(~k);
    signs_[k] = b[k] < 0 ? -1 : 1;
    values_[k] += signs_[k] * shift * (1 + random.uniform());
  }
  dual_ = b.cwiseSign();
}

void Simplex::load(const Matrix& a, std::span<const int> columns, Tableau& tableau) const {
  const Index size = b_.size(), count = std::ssize(columns);
  std::vector<bool> is_basic(size);
  for (const int variable : basis_) {
    if (variable < 0) is_basic[~variable] = true;
  }
  tableau.variables.assign(columns.begin(), columns.end());
  for (int k = 0; k < size; ++k) {
    if (!is_basic[k]) tableau.variables.push_back(~k);
  }
  const Index height = kStrip * block_count(std::ssize(tableau.variables), kStrip);
  tableau.entries.setZero(height, size);
  Matrix gathered(size, count);
  for (Index k = 0; k < count; ++k) gathered.col(k) = a.col(columns[k]);
  tableau.entries.topRows(count).noalias() = gathered.transpose() * inverse_.transpose();
  for (Index k = count; k < std::ssize(tableau.variables); ++k) {
    tableau.entries.row(k) = inverse_.col(~tableau.variables[k]);
  }
  for (Vector* each : {&tableau.slopes, &tableau.lengths, &tableau.rates, &tableau.pivot_row}) {
    each->setZero(height);
  }
  tableau.pivot_column.setZero(size);
  eliminate(tableau, signs_);
}

// Moves to the minimum along the entering edge. The row whose value ends at zero is returned, and
// takes the entering variable's value.
Index Simplex::leaving_row(Index entering, Tableau& tableau) {
  const Vector& edge = tableau.pivot_column = tableau.entries.row(entering);
  const double direction = std::copysign(1.0, tableau.slopes[entering]);
  const double smallest = kRounding * std::sqrt(tableau.lengths[entering]);
  auto& crossings = tableau.crossings;
  crossings.resize(edge.size());
  auto end = crossings.begin();
  for (int i = 0; i < edge.size(); ++i) {
    const double rate = direction * signs_[i] * edge[i];
    *end = {i, std::abs(values_[i]) / rate};
    end += rate > smallest;
  }
  double fall = std::abs(tableau.slopes[entering]) - 1;
  Entry last{-1, 0};
  while (fall > 0 && end != crossings.begin()) {
    const auto nearest = std::ranges::min_element(crossings.begin(), end, {}, &Entry::value);
    last = *nearest;
    *nearest = *--end;
    fall -= 2 * std::abs(edge[last.index]);
    signs_[last.index] *= -1;
  }
  if (last.index < 0) return -1;
  values_ -= direction * last.value * edge;
  values_[last.index] = direction * last.value;
  signs_[last.index] = direction;
  return last.index;
}

void Simplex::store(const Tableau& tableau) {
  for (Index k = 0; k < std::ssize(tableau.variables); ++k) {
    if (tableau.variables[k] >= 0) continue;
    inverse_.col(~tableau.variables[k]) = tableau.entries.row(k);
    dual_[~tableau.variables[k]] = tableau.slopes[k];
  }
  for (Index i = 0; i < b_.size(); ++i) {
    if (basis_[i] >= 0) continue;
    inverse_.col(~basis_[i]) = Vector::Unit(b_.size(), i);
    dual_[~basis_[i]] = signs_[i];
  }
}

bool Simplex::improve(const Matrix& a, std::span<const int> columns, double tolerance,
                      Tableau& tableau) {
  load(a, columns, tableau);
  Index steps = 0;
  for (; steps < 20 * b_.size(); ++steps) {
    const auto [entering, rate] = steepest_edge(tableau, std::max(tolerance, kPerturbation));
    const Index row = rate > 0 ? leaving_row(entering, tableau) : -1;
    if (row < 0) break;
    // The leaving variable, whose column is a unit vector, takes the entering one's place.
    std::swap(basis_[row], tableau.variables[entering]);
    tableau.entries.row(entering) = Vector::Unit(b_.size(), row);
    tableau.pivot_row = tableau.entries.col(row) / tableau.pivot_column[row];
    tableau.entries.col(row).setZero();
    tableau.pivot_column[row] = -1;
    eliminate(tableau, signs_);
    if (b_.size() > 256) poll();
  }
  store(tableau);
  return steps > 0;
}

bool Simplex::uses(int column) const { return std::ranges::find(basis_, column) != basis_.end(); }

std::vector<Entry> Simplex::solution() const {
  const Vector z = inverse_ * b_;
  const double smallest = kRounding * z.lpNorm<Eigen::Infinity>();
  std::vector<Entry> entries;
  for (Index i = 0; i < z.size(); ++i) {
    if (basis_[i] >= 0 && std::abs(z[i]) > smallest) entries.push_back({basis_[i], z[i]});
  }
  return entries;
}

}  // namespace subspan
