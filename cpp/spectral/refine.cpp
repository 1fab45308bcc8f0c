#include "spectral/refine.hpp"

#include "runtime/parallel.hpp"

namespace subspan {
namespace {

// Measured on faces, objects, digits and planted subspaces: digits want more, and faces less.
constexpr double kSpacingPower = 0.75;
// As shares of the mean.
constexpr double kLeastSpacing = 0.05;
constexpr double kLeastMass = 1e-3;

Eigen::ArrayXd relative(const Eigen::ArrayXd& values, double least) {
  return (values / std::max(values.mean(), 1e-300)).max(least);
}

}  // namespace

Vector edge_products(const SparseView& graph, const AnyView& x) {
  Vector products(graph.nonZeros());
  const int *starts = graph.outerIndexPtr(), *rows = graph.innerIndexPtr();
  const auto fill = [&](const auto& samples) {
    parallel_for(graph.cols(), 64, [&](Index j) {
      const auto own = samples.col(j).template cast<double>().eval();
      for (int edge = starts[j]; edge < starts[j + 1]; ++edge) {
        products[edge] = samples.col(rows[edge]).template cast<double>().dot(own);
      }
    });
  };
  std::visit(fill, x);
  return products;
}

Indices refine_labels(const SparseView& graph, const Vector& lengths, Indices labels,
                      const CutOptions& options) {
  const Index n = graph.cols();
  const int *starts = graph.outerIndexPtr(), *rows = graph.innerIndexPtr();
  Eigen::ArrayXd degrees = Eigen::ArrayXd::Zero(n), spacing = degrees;
  for (Index j = 0; j < n; ++j) {
    for (int edge = starts[j]; edge < starts[j + 1]; ++edge) {
      if (rows[edge] == j) continue;
      degrees[j] += graph.valuePtr()[edge];
      spacing[j] += graph.valuePtr()[edge] * lengths[edge];
    }
  }
  spacing = relative(spacing / degrees.max(1e-300), kLeastSpacing).pow(kSpacingPower);
  const Vector boosts = spacing.rsqrt();
  const Sparse weighted = boosts.asDiagonal() * graph * boosts.asDiagonal();
  const Vector masses = relative(degrees * spacing, kLeastMass) * (weighted.sum() / double(n));
  return lower_cut(view(weighted), masses, std::move(labels), options);
}

}  // namespace subspan
