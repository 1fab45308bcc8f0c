#include "representation/scufs.hpp"

#include <stdexcept>
#include <utility>

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "neighbours/laplacian.hpp"
#include "optimise/correntropy.hpp"
#include "representation/scufs_gamma.hpp"
#include "representation/scufs_steps.hpp"

namespace subspan {
namespace {

constexpr double kPenaltyGrowth = 1.2;
constexpr double kLargestPenalty = 1000;  // Times γ. Beyond it the steps' ridges vanish.
constexpr double kFloatTolerance = 1e-4;  // Float32 serves down to this tolerance.

Sparse scaled_laplacian(const View& x, const ScufsOptions& options) {
  if (options.beta == 0 || x.cols() < 2) return Sparse(x.cols(), x.cols());
  const Sparse laplacian = neighbour_laplacian(x, options.neighbors);
  return options.beta / laplacian.diagonal().mean() * laplacian;
}

// The share of each feature's energy that A predicts from a ridge fit of the other features alone.
// A feature of pure noise can be rebuilt only from itself, so it scores low here.
Vector feature_scores(const View& x, const Matrix& a, double ridge) {
  Matrix errors;
  Vector scales;
  if (x.rows() < x.cols()) {
    const Matrix inverse = Cholesky(gram(a.transpose()), ridge).inverse();
    errors = product(inverse, x);
    scales = inverse.diagonal();
  } else {
    Matrix f = a.transpose();
    Cholesky(gram(a), ridge).solve_lower_in_place(f);
    errors = x;
    multiply<double>(f.transpose(), product(f, x), errors, -1, 1);
    scales = (1 - f.colwise().squaredNorm().array()).max(1e-15);
  }
  const Eigen::ArrayXd energy = row_squares(x).array() * scales.array().square();
  return (energy > 0).select((1 - row_squares(errors).array() / energy).max(0.0), 0);
}

// The augmented Lagrangian's side of the problem: the error term E and the multiplier Y.
struct ErrorTerm {
  Matrix errors, weights, multiplier, target;

  // Updates the weights S, E = (μQ + Y)/(μ + γS) and Y for the errors Q, and then the target
  // T = X − E + Y/μ at the next penalty.
  void update(const View& x, double gamma, double penalty, double next_penalty) {
    const double variance = mean_square(errors);
    parallel_for(x.cols(), grain(x.rows()), [&](Index j) {
      correntropy(errors.col(j).data(), x.rows(), variance, weights.col(j).data());
      auto y = multiplier.col(j).array(), e = target.col(j).array();
      y += penalty * errors.col(j).array();
      e = y / (penalty + gamma * weights.col(j).array());
      y -= penalty * e;
      e = x.col(j).array() - e + y * (1 / next_penalty);
    });
  }

  double loss(double variance) {
    return parallel_sum(errors.cols(), grain(errors.rows()), 0.0, [&](Block block) {
      return correntropy(errors.col(block.begin).data(), errors.rows() * block.size, variance,
                         weights.col(block.begin).data());
    });
  }
};

ScufsResult solve(const View& x, double gamma, const ScufsOptions& options) {
  const Index d = x.rows(), n = x.cols();
  const Sparse laplacian = scaled_laplacian(x, options);
  ErrorTerm term{allocate(d, n), allocate(d, n), Matrix::Zero(d, n), x};

  // L = 0 is a fixed point, so the start is L = I with its best R under a squared loss.
  const bool allows_float = options.stop.tolerance >= kFloatTolerance;
  auto steps = ScufsSteps::make(x, term.target, laplacian, allows_float);
  const double first_size = steps->solve_r(2 / gamma);
  steps->errors(term.errors);
  if (!options.learn_r) steps = ScufsSteps::make(x, term.target, laplacian, allows_float);
  const double lambda = options.lambda.value_or(std::max(2 * first_size / double(d), 1e-12));

  Vector norms = Vector::Ones(d);
  double penalty = gamma, reference_variance = 0, previous = 0, last_change = 1;
  History history = iterate(options.stop, [&](Index iteration) {
    const double used = penalty;
    if (iteration > 0) penalty = std::min(kPenaltyGrowth * penalty, kLargestPenalty * gamma);
    term.update(x, gamma, used, penalty);
    if (options.learn_l) {
      // The ℓ2,1 reweighting D_jj = 1/(2‖l_j‖). The floor lets a dead column return.
      norms = steps->solve_l(2 * norms.cwiseMax(1e-8 * norms.maxCoeff()), 2 * lambda / penalty);
    }
    double r_size = options.learn_r ? steps->solve_r(2 / penalty) : 0;
    steps->errors(term.errors);
    double l_size = options.learn_l ? lambda * norms.sum() : 0;
    if (options.learn_l && options.learn_r && first_size > 0) {
      if (!(r_size > 1e-12 * first_size)) {
        throw std::domain_error("SCUFS collapsed to L = 0: gamma is too small, or lam too large");
      }
      // (cL, R/c) has the same errors, and this c is the cheapest. The steps alone only creep to
      // it.
      const double factor = std::cbrt(2 * r_size / l_size);
      steps->rebalance(factor);
      norms *= factor;
      l_size *= factor;
      r_size /= factor * factor;
    }
    // Objective values are comparable only at one σ, so the history keeps the first.
    if (iteration == 0) reference_variance = mean_square(term.errors);
    const double objective = r_size + l_size + gamma / 2 * term.loss(reference_variance);
    const double change = std::abs(objective - previous) / std::max(objective, 1e-300);
    previous = objective;
    return Step{objective, std::max(change, std::exchange(last_change, change))};
  });

  term.loss(mean_square(term.errors));
  Matrix dictionary = steps->dictionary();
  Vector scores = feature_scores(x, dictionary, 2 / gamma);
  return {{options.learn_r ? steps->release_r() : Matrix(), std::move(history)},
          std::move(dictionary),
          std::move(term.weights),
          std::move(norms),
          std::move(scores),
          gamma};
}

}  // namespace

ScufsResult scufs(const View& x, const ScufsOptions& options) {
  if (options.gamma) return solve(x, *options.gamma, options);
  const double gamma = scufs_gamma(x);
  try {
    return solve(x, gamma, options);
  } catch (const std::domain_error&) {
    // Samples that share no features look like pure damage, and a small γ then drops them all.
    if (gamma == kLargestGamma) throw;
  }
  return solve(x, kLargestGamma, options);
}

}  // namespace subspan
