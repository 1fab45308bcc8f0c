#include "representation/affine_newton.hpp"

#include <numeric>

#include "linalg/kernels.hpp"
#include "linalg/products.hpp"
#include "linalg/svd.hpp"
#include "optimise/columns.hpp"
#include "optimise/support.hpp"
#include "optimise/support_hessian.hpp"

// The atoms a_i are the samples' principal coordinates times √λ, under a leading 1 for the
// constraint. The dual has one variable for each of those rows, and is piecewise quadratic:
//   max a_jᵀy − ½‖y₁…‖² − (ridge/2) ‖c‖²,   where c_i = soft(a_iᵀy, 1) / ridge.
// Newton's method with a line search solves it. Along a principal axis with λσ² below the ridge,
// the Hessian is close to the identity, so only the leading block is formed. A block of samples
// steps together, so that one product scores the atoms for all of them.
namespace subspan {
namespace {

// A support with about as many atoms as the Hessian has rows cuts each step short at the next
// kink. So when it first falls below this many atoms for each row, the ridge is raised, which
// widens it, and then eased back. That saves about 40% of the steps on noisy subspaces.
constexpr Index kFewAtomsPerRow = 5;
constexpr double kRaise = 20, kEase = 0.7;
// The first steps are rough anyway, so their Hessians come from a sample of the support.
constexpr Index kRoughSteps = 3, kSampledAtomsPerRow = 4;

Index padded(Index rows) {
  return SupportHessian::kPanel * block_count(rows, SupportHessian::kPanel);
}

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
  DualSolver(const Matrix& atoms, Index leading, Index sample, const AffineNewtonOptions& options)
      : atoms_(atoms),
        leading_(leading),
        sample_(sample),
        options_(options),
        ridge_(options.ridge),
        hessian_(atoms, padded(leading)),
        y_(Vector::Zero(atoms.rows())),
        scores_(Vector::Zero(atoms.cols())) {}

  // Steps along `direction`, given its products with the atoms, and then sets the next one.
  void advance(double* products) {
    products[sample_] = 0;
    const double length = history.objective.empty() ? 1 : search_line(products);
    y_ += length * direction;
    const int only = 0;
    combine_columns(products, 0, scores_.size(), &only, &length, 1, 1.0, scores_.data());
    find_support(scores_.data(), scores_.size(), 1.0, support_);
    adapt_ridge();
    history.objective.push_back(evaluate());
    history.converged = ridge_ == options_.ridge && gradient_.norm() <= options_.stop.tolerance;
    if (!history.converged) find_direction();
  }

  void write(ColumnWriter& writer) const {
    const double sum = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    std::vector<Entry> column;
    for (std::size_t k = 0; k < support_.size(); ++k) {
      column.push_back({support_[k], sum > 0.5 ? weights_[k] / sum : weights_[k]});
    }
    writer.append(column);
  }

  Vector direction;
  History history{{}, false};

 private:
  // The dual's derivative along the direction falls, and is piecewise linear in the length t.
  double search_line(const double* products) const {
    const Index tail = y_.size() - 1;
    const double rise =
        direction.dot(atoms_.col(sample_)) - direction.tail(tail).dot(y_.tail(tail));
    const double bend = direction.tail(tail).squaredNorm(), initial = direction.dot(gradient_);
    double t = 1, low = 0, high = kInfinity;
    for (int attempt = 0; attempt < 60; ++attempt) {
      const auto [value, slope] = along(scores_.data(), products, scores_.size(), t);
      const double derivative = rise - t * bend - value / ridge_;
      if (std::abs(derivative) <= 0.01 * initial) break;
      (derivative > 0 ? low : high) = t;
      t += derivative / (bend + slope / ridge_);
      if (!(t > low && t < high)) t = std::isfinite(high) ? (low + high) / 2 : 2 * low;
    }
    return t;
  }

  void adapt_ridge() {
    const bool raises = !was_raised_ && std::ssize(support_) < kFewAtomsPerRow * leading_;
    ridge_ = std::max(options_.ridge, (raises ? kRaise : kEase) * ridge_);
    was_raised_ = was_raised_ || raises;
  }

  // Finds the weights and the dual's gradient, and returns the objective.
  double evaluate() {
    const Index tail = y_.size() - 1;
    weights_.clear();
    double objective = 0;
    for (const int atom : support_) {
      const double weight = weights_.emplace_back(soft(scores_[atom]) / ridge_);
      objective += std::abs(weight) + options_.ridge / 2 * weight * weight;
    }
    gradient_ = atoms_.col(sample_);
    combine_columns(atoms_.data(), atoms_.rows(), atoms_.rows(), support_.data(), weights_.data(),
                    std::ssize(support_), -1.0, gradient_.data());
    objective += gradient_.tail(tail).squaredNorm() / 2;
    gradient_ = -gradient_;
    gradient_.tail(tail) -= y_.tail(tail);
    return objective;
  }

  void find_direction() {
    const Index count = std::ssize(support_);
    const bool is_rough = std::ssize(history.objective) <= kRoughSteps;
    const Index kept = is_rough ? std::min(count, kSampledAtomsPerRow * leading_ + 32) : count;
    std::vector<int> atoms(kept);
    for (Index k = 0; k < kept; ++k) atoms[k] = support_[k * count / kept];
    hessian_.set_support(atoms);
    direction = gradient_;
    hessian_.solve(kept < count ? ridge_ * double(kept) / double(count) : ridge_, direction);
  }

  const Matrix& atoms_;
  const Index leading_, sample_;
  const AffineNewtonOptions& options_;
  double ridge_;
  bool was_raised_ = false;
  SupportHessian hessian_;
  Vector y_, scores_, gradient_;
  std::vector<int> support_;
  std::vector<double> weights_;
};

}  // namespace

Solution<Sparse> affine_newton(const View& x, const AffineNewtonOptions& options) {
  const Index n = x.cols();
  const RowSpace space = row_space(view(Matrix(x.colwise() - x.rowwise().mean())));
  const Vector lengths = std::sqrt(options.lambda) * space.values;
  Matrix atoms = Matrix::Zero(padded(1 + lengths.size()), n);
  atoms.row(0).setOnes();
  atoms.middleRows(1, lengths.size()) = lengths.asDiagonal() * space.vt;
  const Matrix transposed = atoms.topRows(1 + lengths.size()).transpose();
  const Index leading = 1 + (lengths.array().square() > options.ridge / 2).count();
  // With every weight positive, the Hessian would be this diagonal matrix.
  Vector curvature = 1 + atoms.rowwise().squaredNorm().array() / options.ridge;
  curvature[0] -= 1;

  PerThread<Matrix> products;
  return solve_columns(
      n, n, batch_size(n, leading * leading), [&](Block block, ColumnWriter& writer) {
        std::vector<DualSolver> solvers;
        for (Index j = block.begin; j < block.end(); ++j) {
          Vector& start = solvers.emplace_back(atoms, leading, j, options).direction;
          start = atoms.col(j).cwiseQuotient(curvature);
          start[0] += 1;
        }
        std::vector<DualSolver*> open;
        for (DualSolver& solver : solvers) open.push_back(&solver);
        Matrix directions(atoms.rows(), block.size);
        products[block].resize(n, block.size);
        for (Index step = 0; step < options.stop.max_iterations && !open.empty(); ++step) {
          const Index count = std::ssize(open);
          for (Index j = 0; j < count; ++j) directions.col(j) = open[j]->direction;
          multiply<double>(transposed, directions.topLeftCorner(transposed.cols(), count),
                           products[block].leftCols(count));
          for (Index j = 0; j < count; ++j) {
            open[j]->advance(products[block].col(j).data());
            poll();
          }
          std::erase_if(open, [](const DualSolver* solver) { return solver->history.converged; });
        }
        History history;
        for (const DualSolver& solver : solvers) {
          history += solver.history;
          solver.write(writer);
        }
        return history;
      });
}

}  // namespace subspan
