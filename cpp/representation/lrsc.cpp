#include "representation/lrsc.hpp"

#include "linalg/products.hpp"

namespace subspan {
namespace {

// The least of c + (τ/2) a² (1 − c)², which is what a singular value a of A costs.
double cost_of(double a, double tau) {
  const double energy = tau * a * a;
  return energy > 1 ? 1 - 1 / (2 * energy) : energy / 2;
}

// Vidal and Favaro's polynomial threshold: argmin cost_of(a) + (α/2)(σ − a)².
double polynomial_threshold(double sigma, double tau, double alpha) {
  if (alpha == kInfinity) return sigma;
  const double knee = 1 / std::sqrt(tau), low = std::min(sigma / (1 + tau / alpha), knee);
  // Above the knee, a − σ + 1/(ατa³) is convex, so Newton's method falls to its larger root.
  double high = sigma;
  for (int step = 0; step < 60 && high > knee; ++step) {
    const double pull = 1 / (alpha * tau * high * high * high), slope = 1 - 3 * pull / high;
    high = slope > 0 ? high - (high - sigma + pull) / slope : knee;
  }
  const auto total = [&](double a) {
    return cost_of(a, tau) + alpha / 2 * (sigma - a) * (sigma - a);
  };
  return high > knee && total(high) < total(low) ? high : low;
}

}  // namespace

Solution<Factored> lrsc(const View& x, const LrscOptions& options) {
  const bool has_outliers = options.gamma < kInfinity;
  Matrix cleaned = x;  // X − E
  RowSpace space;
  Vector kept;
  const double tau = options.tau;
  double previous = 0;
  History history = iterate(options.stop, [&](Index) {
    space = row_space(view(cleaned));
    kept = space.values.unaryExpr(
        [&](double sigma) { return polynomial_threshold(sigma, tau, options.alpha); });
    double objective = kept.unaryExpr([&](double a) { return cost_of(a, tau); }).sum();
    if (!has_outliers) {
      if (options.alpha < kInfinity) {
        objective += options.alpha / 2 * (space.values - kept).squaredNorm();
      }
      return Step{objective, 0};
    }
    const Matrix shrunk = kept.cwiseQuotient(space.values).asDiagonal() * space.vt;
    const Matrix a = product(product(cleaned, space.vt.transpose()), shrunk);
    const double cap = options.gamma / options.alpha;
    objective += parallel_sum(x.cols(), grain(x.rows()), 0.0, [&](Block block) {
      const auto part = [&](auto& m) { return m.middleCols(block.begin, block.size).array(); };
      const Eigen::ArrayXXd errors = part(x) - part(a), noise = errors.max(-cap).min(cap);
      part(cleaned) = part(a) + noise;
      return options.alpha / 2 * noise.square().sum() +
             options.gamma * (errors - noise).abs().sum();
    });
    const double change = std::abs(objective - previous) / std::max(objective, 1e-300);
    previous = objective;
    return Step{objective, change};
  });
  const Index rank = (tau * kept.array().square() > 1).count();
  const Vector weights = 1 - (tau * kept.head(rank).array().square()).inverse();
  return {{space.vt.topRows(rank), weights.asDiagonal() * space.vt.topRows(rank)},
          std::move(history)};
}

}  // namespace subspan
