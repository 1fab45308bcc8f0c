#include "representation/scufs_steps.hpp"

#include "linalg/lapack.hpp"
#include "linalg/laplacian.hpp"

namespace subspan {
namespace {

// Z (I + βLap)
Matrix roughen(const Matrix& z, const Sparse& laplacian) {
  if (laplacian.nonZeros() == 0) return z;
  return z + times_sparse(view(z), view(laplacian));
}

// Solves S Z + ridge Z (I + βLap) = B.
Matrix solve_smooth(Matrix s, double ridge, const Sparse& laplacian, Matrix b) {
  if (laplacian.nonZeros() == 0) return Cholesky(std::move(s), ridge).solve(std::move(b));
  const Eigenpairs pairs = eigh(std::move(s));
  const Vector shifts = 1 + pairs.values.array().max(0.0) / ridge;
  const Matrix rotated =
      solve_shifted(view(laplacian), shifts, product(pairs.vectors.transpose(), b));
  multiply<double>(pairs.vectors, rotated, b, 1 / ridge);
  return b;
}

// For d < n: L is explicit, and R = AᵀZ.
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

// For d ≥ n: R is explicit, and by Woodbury's identity A = TK for an n x n matrix K. The steps then
// need T only through TᵀT. Two products feed no factorisation, and run in float32.
class SampleSide final : public ScufsSteps {
 public:
  SampleSide(const View& x, const Matrix& t, const Sparse& laplacian)
      : x_(x),
        rounded_(x),
        laplacian_(laplacian),
        t_(t),
        r_(Matrix::Identity(x.cols(), x.cols())) {}

  Vector solve_l(const Vector& freedom, double ridge) override {
    // With H = Xᵀ diag(freedom) X and P = (RᵀHR + ridge I)⁻¹Rᵀ, L is T P Xᵀ diag(freedom).
    const Vector roots = freedom.cwiseSqrt();
    const Matrix h = gram(evaluate(roots.asDiagonal() * x_));
    const Matrix p = Cholesky(lower_product<double>(r_.transpose(), product(h, r_)), ridge)
                         .solve(r_.transpose());
    k_ = product(p, h);
    overlap_ = gram(t_);
    // ‖TPx‖ = ‖FᵀPx‖ for TᵀT = FFᵀ. A quadratic form would lose the small norms to cancellation.
    const MatrixOf<float> f = semidefinite_factor(overlap_, 1e-14).cast<float>();
    const MatrixOf<float> mixed = product(MatrixOf<float>(p.cast<float>()).transpose(), f);
    return freedom.cwiseProduct(row_squares(product(rounded_.view, mixed)).cwiseSqrt());
  }

  double solve_r(double ridge) override {
    Matrix cross = has_l() ? product(k_.transpose(), overlap_) : product(x_.transpose(), t_);
    if (!has_l() && overlap_.size() == 0) overlap_ = gram(x_);
    Matrix system = has_l() ? lower_product<double>(cross, k_) : overlap_;
    r_ = solve_smooth(std::move(system), ridge, laplacian_, std::move(cross));
    return r_.cwiseProduct(roughen(r_, laplacian_)).sum();
  }

  void rebalance(double factor) override {
    k_ *= factor;
    r_ /= factor;
  }

  void errors(Matrix& out) const override {
    if (!has_l()) return void(out = residual(x_, r_));
    // X − TKR = (X − T) + T (I − KR), so rounding is relative to the errors, not to X.
    Matrix rest = Matrix::Identity(r_.rows(), r_.cols());
    multiply<double>(k_, r_, rest, -1, 1);
    const MatrixOf<float> unexplained =
        product(Converted<float>(view(t_)).view, Converted<float>(view(rest)).view);
    parallel_for(out.cols(), grain(out.rows()), [&](Index j) {
      out.col(j) = x_.col(j) - t_.col(j) + unexplained.col(j).cast<double>();
    });
  }

  Matrix dictionary() const override { return has_l() ? product(t_, k_) : Matrix(x_); }
  DenseOrFactored release_r() override { return std::move(r_); }

 private:
  bool has_l() const { return k_.size() > 0; }

  View x_;
  Converted<float> rounded_;
  const Sparse& laplacian_;
  const Matrix& t_;
  Matrix r_, k_, overlap_;
};

}  // namespace

std::unique_ptr<ScufsSteps> ScufsSteps::make(const View& x, const Matrix& t,
                                             const Sparse& laplacian) {
  if (x.rows() < x.cols()) return std::make_unique<FeatureSide>(x, t, laplacian);
  return std::make_unique<SampleSide>(x, t, laplacian);
}

}  // namespace subspan
