#include "representation/lrr.hpp"

#include "linalg/products.hpp"
#include "optimise/proximal.hpp"
#include "optimise/symmetric_low_rank.hpp"

// With A = UΣVᵀ, the error depends on C through W = VᵀC alone: column j's is the length of
// Σ(v_j − w_j), together with what A leaves of x_j. ADMM on the constraint VᵀC = W then has two
// exact steps, and a penalty that does not depend on X's condition number. That takes tens of
// iterations, where splitting off the error term takes hundreds.
namespace subspan {
namespace {

// LRR's optimum is C = VJ, so the step is a plain threshold of J.
class FreeStep {
 public:
  explicit FreeStep(const Matrix& vt) : vt_(vt) {}

  Matrix operator()(const Matrix& target, double threshold) {
    svd_ = shrink_singular_values(view(target), threshold);
    return to_dense(svd_);
  }
  double nuclear_norm() const { return svd_.values.sum(); }
  Factored coefficients() const {
    return {product(svd_.u.transpose(), vt_), svd_.values.asDiagonal() * svd_.vt};
  }

 private:
  const Matrix& vt_;
  Svd svd_;
};

// For a symmetric C, a proximal gradient step along what VᵀC lacks of the target.
class SymmetricStep : public SymmetricLowRank {
 public:
  using SymmetricLowRank::SymmetricLowRank;

  const Matrix& operator()(const Matrix& target, double threshold) {
    move_and_shrink(target - image(), threshold);
    return image();
  }
};

struct Sums {
  Residuals residuals;
  double error_at_c = 0, error_at_w = 0;

  Sums& operator+=(const Sums& other) {
    residuals += other.residuals;
    error_at_c += other.error_at_c;
    error_at_w += other.error_at_w;
    return *this;
  }
};

template <class LowRankStep>
Solution<Factored> solve(const RowSpace& a, const Vector& rest, const LrrOptions& options) {
  const Index r = a.vt.rows(), n = a.vt.cols();
  LowRankStep low_rank(a.vt);
  Matrix w = Matrix::Zero(r, n), u = w;
  double penalty = 2;
  PenaltyBalance balance(3);
  History history = iterate(options.stop, [&](Index) {
    const Matrix image = low_rank(evaluate(w - u), 1 / penalty);
    const Sums sums = parallel_sum(n, grain(8 * r), Sums{}, [&](Block block) {
      Sums part;
      Vector e(r), next(r);
      for (Index j = block.begin; j < block.end(); ++j) {
        const auto error_at = [&](const auto& column) {
          return std::hypot(a.values.cwiseProduct(a.vt.col(j) - column).norm(), rest[j]);
        };
        u.col(j) += kRelaxation * image.col(j) + (1 - kRelaxation) * w.col(j);
        e = a.vt.col(j) - u.col(j);
        shrink_scaled_norm(e, a.values, rest[j], options.lambda / penalty);
        next = a.vt.col(j) - e;
        u.col(j) -= next;
        part += {{(image.col(j) - next).squaredNorm(), (next - w.col(j)).squaredNorm(),
                  next.squaredNorm(), u.col(j).squaredNorm()},
                 error_at(image.col(j)),
                 error_at(next)};
        w.col(j) = next;
      }
      return part;
    });
    // A large λσ magnifies the gap between VᵀC and W, so their objectives must agree as well.
    const double objective = low_rank.nuclear_norm() + options.lambda * sums.error_at_c;
    const double mismatch = options.lambda * std::abs(sums.error_at_c - sums.error_at_w);
    Residuals residuals = sums.residuals;
    residuals.size = std::max(residuals.size, 1e-2);  // W is at most Vᵀ, whose rows are unit.
    const double factor = balance.factor(residuals.primal(), residuals.dual());
    penalty *= factor;
    if (factor != 1) u /= factor;
    return Step{objective, std::max(residuals.error(), mismatch / std::max(objective, 1e-300))};
  });
  return {low_rank.coefficients(), std::move(history)};
}

}  // namespace

Solution<Factored> lrr(const View& x, const LrrOptions& options) {
  const RowSpace a = row_space(x, options.dictionary_rank);
  Vector rest = Vector::Zero(x.cols());
  if (a.values.size() == options.dictionary_rank &&
      a.values.size() < std::min(x.rows(), x.cols())) {
    rest = (x.colwise().squaredNorm() - (a.values.asDiagonal() * a.vt).colwise().squaredNorm())
               .cwiseMax(0.0)
               .cwiseSqrt();
  }
  return options.symmetric ? solve<SymmetricStep>(a, rest, options)
                           : solve<FreeStep>(a, rest, options);
}

}  // namespace subspan
