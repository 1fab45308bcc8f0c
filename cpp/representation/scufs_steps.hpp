// SC-UFS's two least-squares steps, in the cheaper form for the shape of X. They hold A = LX and R.
#pragma once

#include <memory>

#include "linalg/coefficients.hpp"

namespace subspan {

class ScufsSteps {
 public:
  // They start at L = I and R = I, and fit `t`, which the caller updates in place.
  // `laplacian` is β Lap, and has no entries if β is zero. `allows_float` accepts
  // relative errors of about 1e-3 in R, for speed.
  static std::unique_ptr<ScufsSteps> make(const View& x, const Matrix& t, const Sparse& laplacian,
                                          bool allows_float);
  virtual ~ScufsSteps() = default;

  // L = argmin ‖T − LXR‖² + ridge Σ ‖l_j‖² / freedom_j. Returns the norms of its columns l_j.
  virtual Vector solve_l(const Vector& freedom, double ridge) = 0;

  // R = argmin ‖T − AR‖² + ridge tr(R (I + βLap) Rᵀ). Returns that trace.
  virtual double solve_r(double ridge) = 0;

  // (L, R) ← (factor L, R / factor)
  virtual void rebalance(double factor) = 0;

  virtual void errors(Matrix& out) const = 0;  // X − AR
  virtual Matrix dictionary() const = 0;       // A
  virtual DenseOrFactored release_r() = 0;
};

// The forms for d < n and for d ≥ n.
std::unique_ptr<ScufsSteps> feature_side(const View& x, const Matrix& t, const Sparse& laplacian);
std::unique_ptr<ScufsSteps> sample_side(const View& x, const Matrix& t, const Sparse& laplacian,
                                        bool allows_float);

// Z (I + βLap)
Matrix roughen(const Matrix& z, const Sparse& laplacian);

// Solves S Z + ridge Z (I + βLap) = B, where the lower triangle of S is read.
Matrix solve_smooth(Matrix s, double ridge, const Sparse& laplacian, Matrix b);

}  // namespace subspan
