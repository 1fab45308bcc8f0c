#include "mixture/moments.hpp"

#include "linalg/groups.hpp"
#include "linalg/svd.hpp"

namespace subspan {
namespace {

// The scatter of two sets together is the sum of their own, and of that between their centres.
void absorb_samples(Gaussian& gaussian, double before, const Matrix& samples, Index rank) {
  const double added = double(samples.cols()), total = before + added;
  const Vector mean = samples.rowwise().mean(), shift = mean - gaussian.centre;
  Matrix factor(samples.rows(), samples.cols() + gaussian.rank() + 1);
  factor << samples.colwise() - mean, std::sqrt(before) * gaussian.loadings,
      std::sqrt(before * added / total) * shift;
  factor /= std::sqrt(total);
  gaussian.centre += added / total * shift;
  gaussian.loadings.resize(samples.rows(), 0);
  if (const Index most = std::min({rank, factor.rows(), factor.cols()}); most > 0) {
    const Svd svd = thin_svd(view(factor), most);
    gaussian.loadings = svd.u * svd.values.asDiagonal();
  }
  const double left = std::max(factor.squaredNorm() - gaussian.loadings.squaredNorm(), 0.0);
  gaussian.noise = before / total * gaussian.noise.array() + left / double(samples.rows());
}

}  // namespace

Gaussians absorb(const View& x, const Indices& labels, Gaussians gaussians, const Vector& counts,
                 Index rank) {
  const Groups<> clusters = members_of(labels, std::ssize(gaussians));
  for_each_group(clusters, [&](Index c) {
    absorb_samples(gaussians[c], counts[c], x(Eigen::all, clusters[c]), rank);
  });
  return gaussians;
}

Gaussians fit_gaussians(const View& x, const Indices& labels, Index count, Index rank) {
  const Gaussian none{Vector::Zero(x.rows()), Matrix(x.rows(), 0), Vector::Zero(x.rows())};
  return absorb(x, labels, Gaussians(count, none), Vector::Zero(count), rank);
}

}  // namespace subspan
