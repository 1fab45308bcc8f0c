#include "representation/lrrsc_published.hpp"

#include "linalg/products.hpp"
#include "linalg/svd.hpp"
#include "optimise/symmetric_low_rank.hpp"

// The published steps, for the constraints X = AZ + E and Z = C with multipliers Y₁ and Y₂, are
//
//   C = the symmetric part of Z + Y₂/μ, with its eigenvalues shrunk by 1/μ,
//   Z = (AᵀA + I)⁻¹ (Aᵀ(X − E + Y₁/μ) + C − Y₂/μ),
//   E = X − AZ + Y₁/μ, with its columns' lengths shrunk by λ/μ.
//
// With A = UΣVᵀ, the columns of Z − C and Y₂ never leave the span of V, nor those of E and Y₁ the
// span of X's left singular vectors. All four are held in those coordinates, where the inverse is
// diagonal. The iterates are the published ones, but no n x n matrix is multiplied.
namespace subspan {
namespace {

constexpr double kFirstPenalty = 1e-2, kPenaltyGrowth = 1.1, kLargestPenalty = 1e10;

// The largest magnitude in basis * coordinates, or a lower bound of it that exceeds `tolerance`.
template <class Basis>
double largest_entry(const Basis& basis, const Matrix& coordinates, double tolerance) {
  if (coordinates.size() == 0) return 0;
  Index longest = 0;
  coordinates.colwise().squaredNorm().maxCoeff(&longest);
  const double bound = product(basis, coordinates.col(longest)).cwiseAbs().maxCoeff();
  if (bound > tolerance) return bound;
  Vector largest(coordinates.cols());
  parallel_blocks(coordinates.cols(), 64, [&](Block block) {
    const Matrix entries = product(basis, coordinates.middleCols(block.begin, block.size));
    largest.segment(block.begin, block.size) = entries.cwiseAbs().colwise().maxCoeff();
  });
  return largest.maxCoeff();
}

}  // namespace

Solution<Factored> published_lrrsc(const View& x, const PublishedLrrscOptions& options) {
  const Svd svd = thin_svd(x);
  const Index n = x.cols(), rank = svd.rank(), r = std::min(rank, options.dictionary_rank);
  const Matrix data = svd.values.asDiagonal() * svd.vt, vt = svd.vt.topRows(r);
  const Eigen::ArrayXd values = svd.values.head(r), inverse = 1 / (1 + values.square());

  SymmetricLowRank c(vt);
  Matrix errors = Matrix::Zero(rank, n), fit_gap = errors, fit_multiplier = errors;
  Matrix copy_gap = Matrix::Zero(r, n), copy_multiplier = copy_gap;
  double penalty = kFirstPenalty;
  History history = iterate(options.stop, [&](Index) {
    c.move_and_shrink(evaluate(copy_gap + copy_multiplier / penalty), 1 / penalty);
    const double error_size = parallel_sum(n, grain(8 * rank), 0.0, [&](Block block) {
      double sum = 0;
      Eigen::ArrayXd z(r);
      for (Index j = block.begin; j < block.end(); ++j) {
        auto e = errors.col(j).array(), gap = fit_gap.col(j).array();
        auto y1 = fit_multiplier.col(j).array(), y2 = copy_multiplier.col(j).array();
        const auto image = c.image().col(j).array();
        gap = data.col(j);
        z = inverse * (values * (gap - e + y1 / penalty).head(r) + image - y2 / penalty);
        gap.head(r) -= values * z;
        e = gap + y1 / penalty;
        const double length = e.matrix().norm(), kept = length - options.lambda / penalty;
        e *= kept > 0 ? kept / length : 0;
        sum += std::max(kept, 0.0);
        gap -= e;
        copy_gap.col(j) = z - image;
        y1 += penalty * gap;
        y2 += penalty * copy_gap.col(j).array();
      }
      return sum;
    });
    penalty = std::min(kPenaltyGrowth * penalty, kLargestPenalty);
    const double tolerance = options.stop.tolerance;
    double error = largest_entry(svd.u, fit_gap, tolerance);
    if (error <= tolerance) error = largest_entry(vt.transpose(), copy_gap, tolerance);
    return Step{c.nuclear_norm() + options.lambda * error_size, error};
  });
  return {c.coefficients(), std::move(history)};
}

}  // namespace subspan
