#include "representation/scufs_gamma.hpp"

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"

// The first steps are ridge fits with the ridge 2/γ. If that lies below the eigenvalues that noise
// gives the Gram matrix, they fit gross errors too, and the weights never find those. So noise in
// every feature asks for a small γ. If some features are much cleaner than the rest, L can rely on
// them, and it needs a large γ to keep their weaker signal. With q the noise level of the cleanest
// features and m that of the median feature,
//
//   γ = (1/q) (m/q).
//
// The form and the bounds were chosen with labels, on damaged faces and on added noise features.
namespace subspan {
namespace {

constexpr double kCleanestShare = 0.02;

// Each feature's variance of held-out errors, times max(n, d): the eigenvalue that such noise would
// give the Gram matrix. A fit on the longer side could rebuild anything, so each line of the
// shorter side is predicted from the others: a feature from the features, or a sample from the
// samples.
Vector noise_levels(const View& x) {
  Matrix inverse = Cholesky(smaller_gram(x), 2 / kSmallestGamma).inverse();
  inverse *= Vector(inverse.diagonal().cwiseInverse()).asDiagonal();
  if (x.rows() < x.cols()) return row_squares(product(inverse.transpose(), x));
  return row_squares(product(x, inverse)) * (double(x.rows()) / double(x.cols()));
}

double from_levels(const Vector& levels, const Vector& energies) {
  std::vector<double> used;
  for (Index i = 0; i < levels.size(); ++i) {
    if (energies[i] > 0) used.push_back(levels[i]);
  }
  if (used.empty()) return kLargestGamma;
  std::ranges::sort(used);
  const double cleanest = used[std::size_t(kCleanestShare * double(used.size()))];
  const double median = used[used.size() / 2];
  if (median >= kLargestGamma * cleanest * cleanest) return kLargestGamma;
  return std::max(median / (cleanest * cleanest), kSmallestGamma);
}

}  // namespace

double scufs_gamma(const View& x) {
  const Vector energies = row_squares(x), levels = noise_levels(x);
  if (from_levels(levels, energies) == kLargestGamma) return kLargestGamma;
  // Many noisy features spoil the prediction of the clean ones. So a second fit weights each
  // feature by the inverse of its level, as L will do.
  Vector weights = levels.cwiseMax(1e-6 * levels.maxCoeff()).cwiseInverse();
  weights *= double(x.cols()) / weights.dot(energies);
  const Matrix weighted = evaluate(Vector(weights.cwiseSqrt()).asDiagonal() * x);
  return from_levels(noise_levels(view(weighted)).cwiseQuotient(weights), energies);
}

}  // namespace subspan
