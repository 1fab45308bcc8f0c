// An exact solver for a small lasso, given by its Gram matrix.
#pragma once

#include <vector>

#include "linalg/growing_cholesky.hpp"

namespace subspan {

// min ½ cᵀHc − bᵀc + threshold ‖c‖₁, and with `affine` subject to 1ᵀc = 1.
struct SmallLasso {
  Eigen::Ref<const Matrix> h;
  Eigen::Ref<const Vector> b;
  double threshold;
  bool affine;
};

// Adds the coordinate that violates optimality most, then moves towards the minimum for the
// present signs and drops each coordinate that reaches zero on the way (Osborne, Presnell and
// Turlach). The objective falls in each step, so no set of signs returns.
class ActiveSet {
 public:
  // Improves `c`, which must be feasible, until it is optimal. False if it was optimal already.
  bool solve(const SmallLasso& problem, Vector& c);
  double multiplier() const { return multiplier_; }  // Of the affine constraint.

 private:
  void add(const SmallLasso& problem, int coordinate, double value, double sign);
  void find_target(const SmallLasso& problem);
  void descend(const SmallLasso& problem);

  GrowingCholesky factor_;
  std::vector<int> active_;
  std::vector<double> values_, signs_;
  Vector target_, ones_, gradient_, is_free_;
  double multiplier_ = 0;
};

}  // namespace subspan
