// An exact solver for min ‖c‖₁ + ‖b − Ac‖₁, which sees a few columns of A at a time.
#pragma once

#include <span>
#include <vector>

#include "linalg/sparse_columns.hpp"

namespace subspan {

// The problem is min ‖z‖₁ with [A I] z = b. Signs are free, so every basis B is feasible, and its
// dual point is y = B⁻ᵀ sign(z). A column with |aᵀy| > 1 can lower the objective. It enters by the
// steepest edge, and the step passes through zeros for as long as the objective falls (Barrodale
// and Roberts).
class Simplex {
 public:
  // Buffers that one thread reuses between problems.
  struct Tableau {
    Matrix entries;  // Row k holds B⁻¹ times column k, among the columns outside the basis.
    Vector slopes, lengths, rates, pivot_row, pivot_column;
    std::vector<int> variables;
    std::vector<Entry> crossings;
  };

  // Starts from c = 0.
  explicit Simplex(const Vector& b);

  // Finds the optimum over the basis and these columns of A, which must be outside it, up to
  // |aᵀy| ≤ 1 + tolerance. False if that was the present basis.
  bool improve(const Matrix& a, std::span<const int> columns, double tolerance, Tableau& tableau);

  const Vector& dual() const { return dual_; }
  bool uses(int column) const;
  std::vector<Entry> solution() const;  // The entries of c that are not zero.

 private:
  void load(const Matrix& a, std::span<const int> columns, Tableau& tableau) const;
  Index leaving_row(Index entering, Tableau& tableau);
  void store(const Tableau& tableau);

  Vector b_, values_, signs_, dual_;
  Matrix inverse_;          // B⁻¹
  std::vector<int> basis_;  // j for column j of A, and ~k for column k of I.
};

}  // namespace subspan
