// A mixture of Gaussians with full covariances, for samples of a few dozen features at most.
//
// Where flats cross, or each fills most of the space, a sample's neighbours and coefficients lie on
// several of them. A Gaussian that settles on a flat grows as thin as the noise, whatever the
// flat's dimension, and so tells its samples from those of the others.
#pragma once

#include <vector>

#include "mixture/packing.hpp"

namespace subspan {

// A sample x has the log density `constant` − ‖xᵀ axes − offsets‖² / 2, its share included.
struct Flat {
  Matrix axes;
  RowVector offsets;
  double constant;
};

// The weight of each sample (a row) in each Gaussian (a column), and what that is worth.
struct Memberships {
  Matrix weights;
  // The mean log density of a sample under the fit to the others, beyond that of one Gaussian.
  double evidence = -1e300;
  Index count() const { return weights.cols(); }
};

// What tells whether a Gaussian lies on a flat. The variances are those of whitened samples.
struct FlatShape {
  double gap;        // The largest ratio of one variance to the next,
  double thickness;  // and the lower of those two.
  double bend;       // What halving it along its length gains, in log density for each sample.
};

// The samples in whitened coordinates, in which nothing depends on the features' units. With
// z = (x, 1), the moments Σ weight z zᵀ hold a Gaussian's count, mean and covariance. All the
// moments, and all the quadratic forms, are then one product with the packed z zᵀ.
class FlatModel {
 public:
  explicit FlatModel(const View& x);

  // One sample in each row.
  auto points() const { return points_.leftCols(rank_); }

  // Steps of EM, until the evidence settles. A Gaussian that keeps too few samples is dropped.
  Memberships refine(Matrix weights, Index most_steps) const;

  // The packed moments of each column of weights, in a row.
  Matrix moments(const Matrix& weights) const;
  // The negative log likelihood of a Gaussian's samples and of their label, up to a term for each
  // sample, plus Akaike's penalty with its correction for few samples.
  double cost(const RowVector& moments) const;

  std::vector<FlatShape> shapes(const Matrix& weights) const;
  std::vector<Flat> flats(const Matrix& weights) const;

 private:
  double fewest_samples() const { return double(rank_) + 2; }
  Matrix floored(const RowVector& moments, const Matrix& floor) const;
  Memberships step(const Matrix& weights, double stray_share) const;

  Vector mean_;
  Matrix whitener_, points_, products_;
  // Covariances that are added, or each value of a feature with only a few would be a perfect flat.
  // The fit spares a feature's commonest value, which may be a flat along the other axes. But the
  // shapes do not, since a feature that is mostly zero is no sign of flats.
  Matrix fitting_floor_, judging_floor_;
  Vector squares_;
  Index rank_;
};

}  // namespace subspan
