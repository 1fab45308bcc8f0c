#include "model/coding_rate.hpp"

#include <Eigen/Cholesky>

#include "linalg/groups.hpp"
#include "linalg/products.hpp"

namespace subspan {
namespace {

// A precision below this share of a cluster's variance would code the rounding of its covariance.
// The floor also keeps every system positive definite.
constexpr double kFinestShare = 1e-12;

// log det(I + S / ε) for each ε. With the mean m and the covariance C, S is C + m mᵀ, which makes
// that log det(I + C / ε) + log(1 + mᵀ(εI + C)⁻¹m). In S itself, a large mean would round C away.
Vector log_determinants(Matrix a, const Vector& precisions) {
  const double n = double(a.cols());
  const Vector mean = a.rowwise().mean();
  a.colwise() -= mean;
  const Matrix scatter = smaller_gram(a);
  const bool is_by_features = a.rows() < a.cols();
  const Vector target = is_by_features ? mean : Vector(a.transpose() * mean);
  Vector logs(precisions.size());
  for (Index p = 0; p < precisions.size(); ++p) {
    const double precision = std::max(precisions[p], kFinestShare * scatter.trace() / n);
    Matrix system = scatter / (n * precision);
    system.diagonal().array() += 1;
    const Eigen::LLT<Eigen::Ref<Matrix>> factor(system);
    // mᵀ(I + C / ε)⁻¹m, by Woodbury's identity if the system is over the samples.
    const double solved = factor.matrixL().solve(target).squaredNorm();
    const double form = is_by_features ? solved : mean.squaredNorm() - solved / (n * precision);
    logs[p] = 2 * system.diagonal().array().log().sum() + std::log1p(form / precision);
  }
  return logs;
}

}  // namespace

Vector coding_rates(const View& x, const Indices& labels, const Vector& precisions) {
  const auto clusters = members_of(labels, labels.maxCoeff() + 1);
  const Vector zero = Vector::Zero(precisions.size());
  const Vector total = parallel_sum(clusters.size(), 4, zero, [&](Block block) {
    Vector rates = zero;
    for (Index c = block.begin; c < block.end(); ++c) {
      if (clusters[c].empty()) continue;
      rates +=
          double(clusters[c].size()) * log_determinants(x(Eigen::all, clusters[c]), precisions);
    }
    return rates;
  });
  return total / double(x.cols());
}

}  // namespace subspan
