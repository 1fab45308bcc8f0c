// SC-UFS's steps for d < n. L is explicit, and R = AᵀZ.
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "representation/scufs_steps.hpp"

namespace subspan {
namespace {

class FeatureSide final : public ScufsSteps {
 public:
  FeatureSide(const View& x, const Matrix& t, const Sparse& laplacian)
      : x_(x), laplacian_(laplacian), t_(t), a_(x) {}

  Vector solve_l(const Vector& freedom, double ridge) override {
    // With B = diag(freedom)^½ XR, Lᵀ is diag(freedom)^½ (BBᵀ + ridge I)⁻¹ B Tᵀ.
    const Vector roots = freedom.cwiseSqrt();
    const Matrix b = z_.size() == 0
                         ? evaluate(roots.asDiagonal() * x_)
                         : product(Matrix(roots.asDiagonal() * product(x_, a_.transpose())), z_);
    const Matrix lt =
        roots.asDiagonal() * Cholesky(gram(b.transpose()), ridge).solve(product(b, t_.transpose()));
    multiply<double>(lt.transpose(), x_, a_);
    return row_squares(lt).cwiseSqrt();
  }

  double solve_r(double ridge) override {
    z_ = solve_smooth(gram(a_.transpose()), ridge, laplacian_, t_);
    const Matrix rough = roughen(z_, laplacian_);
    fitted_ = evaluate(t_ - ridge * rough);  // AAᵀZ
    return fitted_.cwiseProduct(rough).sum();
  }

  void rebalance(double factor) override {
    a_ *= factor;
    z_ /= factor * factor;
  }

  void errors(Matrix& out) const override { out = evaluate(x_ - (z_.size() > 0 ? fitted_ : a_)); }
  Matrix dictionary() const override { return a_; }
  DenseOrFactored release_r() override { return Factored{std::move(a_), std::move(z_)}; }

 private:
  View x_;
  const Sparse& laplacian_;
  const Matrix& t_;
  Matrix a_, z_, fitted_;
};

}  // namespace

std::unique_ptr<ScufsSteps> feature_side(const View& x, const Matrix& t, const Sparse& laplacian) {
  return std::make_unique<FeatureSide>(x, t, laplacian);
}

}  // namespace subspan
