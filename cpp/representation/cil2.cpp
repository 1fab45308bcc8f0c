#include "representation/cil2.hpp"

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "optimise/correntropy.hpp"
#include "representation/lsr.hpp"

namespace subspan {
namespace {

// Ridge regression of any targets on X, each without its own sample, from one factorisation.
class LeaveOneOut {
 public:
  LeaveOneOut(const View& x, double lambda) : x_(x), lambda_(lambda) {
    inverse_ = Cholesky(smaller_gram(x), lambda).inverse();
    mixed_ = has_few_features() ? product(inverse_, x) : product(inverse_, x.transpose());
  }

  // Returns ‖C‖², and replaces the targets by X − XC.
  double fit(Matrix& targets) {
    const Index n = x_.cols();
    if (!has_few_features()) {
      solution_ = product(mixed_, targets);
      parallel_for(n, grain(n), [&](Index j) {
        solution_.col(j) -= solution_(j, j) / inverse_(j, j) * inverse_.col(j);
        solution_(j, j) = 0;
        targets.col(j) = x_.col(j);
      });
      multiply<double>(x_, solution_, targets, -1, 1);
      return solution_.squaredNorm();
    }
    // Column j of C is Xᵀy, where (XXᵀ − x_j x_jᵀ + λI) y = t_j, and its fit is t_j − λy.
    solution_ = product(inverse_, targets);
    return parallel_sum(n, grain(x_.rows()), 0.0, [&](Block block) {
      double squares = 0;
      for (Index j = block.begin; j < block.end(); ++j) {
        auto y = solution_.col(j);
        y += x_.col(j).dot(y) / std::max(1 - x_.col(j).dot(mixed_.col(j)), 1e-15) * mixed_.col(j);
        targets.col(j) -= lambda_ * y;
        squares += y.dot(targets.col(j));
        targets.col(j) = x_.col(j) - targets.col(j);
      }
      return squares;
    });
  }

  DenseOrFactored release() {
    if (has_few_features()) return Factored{x_, std::move(solution_), true};
    return std::move(solution_);
  }

 private:
  bool has_few_features() const { return x_.rows() < x_.cols(); }

  View x_;
  double lambda_;
  Matrix inverse_, mixed_, solution_;
};

// Weights on the entries would give each sample its own linear system. The additive half-quadratic
// form has the same fixed points and one system: it fits X − (1 − S) ∘ E. Momentum makes up for
// its shorter steps.
Cil2Result by_entry(const View& x, const Cil2Options& options) {
  const Index d = x.rows(), n = x.cols();
  LeaveOneOut ridge(x, options.lambda);
  Matrix work = x, weights = Matrix::Ones(d, n), removed = Matrix::Zero(d, n);
  History history = iterate(options.stop, [&](Index iteration) {
    const double penalty = options.lambda * ridge.fit(work), variance = mean_square(work) / 2;
    const double momentum = std::clamp(double(iteration - 1) / double(iteration + 2), 0.0, 0.8);
    const auto sums = parallel_sum<Eigen::Array2d>(n, grain(d), {0, 0}, [&](Block block) {
      Eigen::Array2d part{0, 0};
      Vector next(d);
      for (Index j = block.begin; j < block.end(); ++j) {
        part[0] += correntropy(work.col(j).data(), d, variance, next.data());
        part[1] += (next - weights.col(j)).squaredNorm();
        weights.col(j) = next;
        next = (1 - next.array()) * work.col(j).array();
        work.col(j) = x.col(j) - next - momentum * (next - removed.col(j));
        removed.col(j) = next;
      }
      return part;
    });
    return Step{sums[0] + penalty, std::sqrt(sums[1] / double(d * n))};
  });
  return {{ridge.release(), std::move(history)}, std::move(weights)};
}

// Weights on the rows are shared by all samples, so each step is LSR on rescaled features.
Cil2Result by_row(const View& x, const Cil2Options& options) {
  const Index d = x.rows();
  Vector weights = Vector::Ones(d), next(d);
  DenseOrFactored c;
  History history = iterate(options.stop, [&](Index) {
    const Vector roots = weights.cwiseSqrt();
    const Matrix weighted = evaluate(roots.asDiagonal() * x);
    c = lsr(view(weighted), {options.lambda, true});
    const Matrix errors = residual(x, c);
    const Vector lengths = row_squares(errors).cwiseSqrt();
    const double variance = mean_square(errors) * double(x.cols()) / 2;
    const double loss = correntropy(lengths.data(), d, variance, next.data());
    // At a ridge solution, λ‖C‖² is the weighted inner product of the fit and the errors.
    const double penalty = parallel_sum(x.cols(), grain(d), 0.0, [&](Block block) {
      const auto e = errors.middleCols(block.begin, block.size);
      return (weights.asDiagonal() * e)
          .cwiseProduct(x.middleCols(block.begin, block.size) - e)
          .sum();
    });
    weights.swap(next);
    return Step{loss + penalty, (weights - next).norm() / std::sqrt(double(d))};
  });
  return {{std::move(c), std::move(history)}, weights};
}

}  // namespace

Cil2Result cil2(const View& x, const Cil2Options& options) {
  return options.by_row ? by_row(x, options) : by_entry(x, options);
}

}  // namespace subspan
