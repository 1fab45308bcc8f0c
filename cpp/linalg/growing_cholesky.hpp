#pragma once

#include "linalg/types.hpp"

namespace subspan {

// H = L Lᵀ for a small positive definite H that gains and loses rows, each at O(size²).
class GrowingCholesky {
 public:
  // Pivots are raised to this share of their diagonal entry, so a dependent row can be added.
  static constexpr double kSmallestPivot = 1e-12;

  void reset(Index capacity);
  Index size() const { return size_; }

  // Adds a last row with these entries off the diagonal, which become L's new row. Returns the
  // squared pivot: what the earlier rows leave of `diagonal`.
  double append(double* entries, double diagonal);
  void remove(Index row);

  void solve_lower(double* v) const;  // v ← L⁻¹v
  void solve_upper(double* v) const;  // v ← L⁻ᵀv

 private:
  Matrix lower_;  // The diagonal holds reciprocals.
  Index size_ = 0;
};

}  // namespace subspan
