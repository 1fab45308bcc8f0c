#include "representation/affine_newton.hpp"

#include <Eigen/Cholesky>

#include "linalg/kernels.hpp"
#include "linalg/products.hpp"
#include "linalg/svd.hpp"
#include "optimise/columns.hpp"
#include "runtime/simd.hpp"

// The atoms a_i are the samples' principal coordinates times √λ, under a leading 1 for the
// constraint. The dual has one variable for each of those rows, and is piecewise quadratic:
//   max a_jᵀy − ½‖y₁…‖² − (ridge/2) ‖c‖²,   where c_i = soft(a_iᵀy, 1) / ridge.
// Newton's method with a line search solves it in about seven steps. Along a principal axis with
// λσ² below the ridge, the Hessian is close to the identity, so only the leading block is formed.
namespace subspan {
namespace {

double soft(double value) { return value - std::clamp(value, -1.0, 1.0); }

// Σ step_i soft(scores_i + t step_i), and its derivative in t.
std::pair<double, double> along(const double* scores, const double* step, Index n, double t) {
  return vectorised([=](auto) SUBSPAN_INLINE {
    double value = 0, slope = 0;
#pragma omp simd reduction(+ : value, slope)
    for (Index i = 0; i < n; ++i) {
      const double score = scores[i] + t * step[i], excess = std::abs(score) - 1;
      value += excess > 0 ? step[i] * std::copysign(excess, score) : 0;
      slope += excess > 0 ? step[i] * step[i] : 0;
    }
    return std::pair{value, slope};
  });
}

class DualSolver {
 public:
  DualSolver(const Matrix& atoms, Index leading, const AffineNewtonOptions& options)
      : atoms_(atoms), leading_(leading), options_(options), used_(leading, atoms.cols()) {}

  History solve(Index sample, const Vector& start) {
    const auto target = atoms_.col(sample);
    y_ = start;
    score(y_, sample, scores_);
    return iterate(options_.stop, [&](Index iteration) {
      if (iteration > 0) advance(sample);
      weights_.clear();
      support_.clear();
      double objective = 0;
      for (int i = 0; i < scores_.size(); ++i) {
        if (std::abs(scores_[i]) <= 1) continue;
        support_.push_back(i);
        const double weight = weights_.emplace_back(soft(scores_[i]) / options_.ridge);
        objective += std::abs(weight) + options_.ridge / 2 * weight * weight;
      }
      gradient_ = target;
      combine_columns(atoms_.data(), atoms_.rows(), atoms_.rows(), support_.data(), weights_.data(),
                      std::ssize(support_), -1.0, gradient_.data());
      objective += gradient_.tail(y_.size() - 1).squaredNorm() / 2;
      gradient_ = -gradient_;
      gradient_.tail(y_.size() - 1) -= y_.tail(y_.size() - 1);
      return Step{objective, gradient_.norm()};
    });
  }

  void write(ColumnWriter& writer) const {
    const double sum = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    std::vector<Entry> column;
    for (std::size_t k = 0; k < support_.size(); ++k) {
      column.push_back({support_[k], sum > 0.5 ? weights_[k] / sum : weights_[k]});
    }
    writer.append(column);
  }

 private:
  void score(const Vector& y, Index sample, Vector& out) const {
    out.noalias() = atoms_.transpose() * y;
    out[sample] = 0;
  }

  void advance(Index sample) {
    const Index count = std::ssize(support_), tail = y_.size() - 1;
    for (Index k = 0; k < count; ++k) used_.col(k) = atoms_.col(support_[k]).head(leading_);
    hessian_.setIdentity(leading_, leading_);
    hessian_(0, 0) = count > 0 ? 1e-9 : 1;
    if (count > 0) {
      hessian_.selfadjointView<Eigen::Lower>().rankUpdate(used_.leftCols(count),
                                                          1 / options_.ridge);
    }
    direction_ = gradient_;
    direction_.head(leading_) =
        Eigen::LDLT<Eigen::Ref<Matrix>>(hessian_).solve(gradient_.head(leading_));
    score(direction_, sample, step_);

    // The dual's derivative along the direction falls, and is piecewise linear in the length t.
    const double rise =
        direction_.dot(atoms_.col(sample)) - direction_.tail(tail).dot(y_.tail(tail));
    const double bend = direction_.tail(tail).squaredNorm(), initial = direction_.dot(gradient_);
    double t = 1, low = 0, high = std::numeric_limits<double>::infinity();
    for (int attempt = 0; attempt < 60; ++attempt) {
      const auto [value, slope] = along(scores_.data(), step_.data(), step_.size(), t);
      const double derivative = rise - t * bend - value / options_.ridge;
      if (std::abs(derivative) <= 0.01 * initial) break;
      (derivative > 0 ? low : high) = t;
      t += derivative / (bend + slope / options_.ridge);
      if (!(t > low && t < high)) t = std::isfinite(high) ? (low + high) / 2 : 2 * low;
    }
    y_ += t * direction_;
    scores_ += t * step_;
  }

  const Matrix& atoms_;
  const Index leading_;
  const AffineNewtonOptions& options_;
  Matrix used_, hessian_;
  Vector y_, scores_, gradient_, direction_, step_;
  std::vector<int> support_;
  std::vector<double> weights_;
};

}  // namespace

Solution<Sparse> affine_newton(const View& x, const AffineNewtonOptions& options) {
  const Index n = x.cols();
  const RowSpace space = row_space(view(Matrix(x.colwise() - x.rowwise().mean())));
  const Vector lengths = std::sqrt(options.lambda) * space.values;
  Matrix atoms(1 + lengths.size(), n);
  atoms << Eigen::RowVectorXd::Ones(n), lengths.asDiagonal() * space.vt;
  const Index leading = 1 + (lengths.array().square() > options.ridge / 2).count();
  // With every weight positive, the Hessian would be this diagonal matrix.
  Vector curvature = 1 + atoms.rowwise().squaredNorm().array() / options.ridge;
  curvature[0] -= 1;

  return solve_columns(n, n, 16, [&](Block block, ColumnWriter& writer) {
    History history;
    DualSolver solver(atoms, leading, options);
    for (Index j = block.begin; j < block.end(); ++j) {
      Vector start = atoms.col(j).cwiseQuotient(curvature);
      start[0] += 1;
      history += solver.solve(j, start);
      solver.write(writer);
    }
    return history;
  });
}

}  // namespace subspan
