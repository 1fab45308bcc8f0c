// A symmetric n x n matrix C = Q diag(θ) Qᵀ that is moved along a few fixed directions and shrunk.
#pragma once

#include "linalg/coefficients.hpp"

namespace subspan {

class SymmetricLowRank {
 public:
  // C starts at zero. The rows of `vt` are the directions, and it must outlive this object.
  explicit SymmetricLowRank(const Matrix& vt)
      : vt_(vt), qt_(0, vt.cols()), image_(Matrix::Zero(vt.rows(), vt.cols())) {}

  // C ← the proximal point of threshold ‖·‖_* at M = C + (VD + DᵀVᵀ)/2.
  void move_and_shrink(const Matrix& d, double threshold);

  const Matrix& image() const { return image_; }  // VᵀC
  double nuclear_norm() const { return theta_.lpNorm<1>(); }
  Factored coefficients() const { return {qt_, theta_.asDiagonal() * qt_}; }

 private:
  const Matrix& vt_;
  Matrix qt_, image_;
  Vector theta_;
};

}  // namespace subspan
