// SC-UFS's steps for d ≥ n. R is explicit, and by Woodbury's identity A = TK for an n x n matrix K,
// so the steps need T only through TᵀT.
//
// X, T, K and R are held in a rotated basis of the samples, where the products can run in float32.
// The steps move to float64 for good once a factorisation shows that rounding has begun to matter.
#include <stdexcept>

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "linalg/rotation.hpp"
#include "representation/scufs_steps.hpp"

namespace subspan {
namespace {

constexpr Index kRotated = 24;
// Float32 saves time above this many samples.
constexpr Index kFewSamples = 4 * kRotated;
// A squared pivot is what is left of a diagonal entry after cancellation. On faces, R's relative
// error in float32 is about 2e-6 over the smallest such share.
constexpr double kSmallestPivotShare = 1e-3;

// (S + ridge I)⁻¹ B. In float32, it throws a domain_error if S is too coarse for that.
template <class T>
MatrixOf<T> solve_ridge(const MatrixOf<T>& s, double ridge, MatrixOf<T> b) {
  const Cholesky factor(s.template cast<double>(), ridge);
  if constexpr (std::is_same_v<T, float>) {
    const Eigen::ArrayXd diagonal = s.diagonal().template cast<double>().array() + ridge;
    if ((factor.pivots().array().square() < kSmallestPivotShare * diagonal).any()) {
      throw std::domain_error("float32 is too coarse");
    }
    return factor.solve_narrow(std::move(b));
  } else {
    return factor.solve(std::move(b));
  }
}

// xSxᵀ for each row x, from the lower triangle of S, at half the cost of XS.
template <class T>
Vector quadratic_forms(const ViewOf<T>& x, MatrixOf<T> s) {
  constexpr Index kPanel = 64;
  s.template triangularView<Eigen::StrictlyUpper>().setZero();
  s.diagonal() /= 2;
  Vector forms = Vector::Zero(x.rows());
  parallel_blocks(x.rows(), 512, [&](Block block) {
    const auto rows = x.middleRows(block.begin, block.size);
    for (Index first = 0; first < s.cols(); first += kPanel) {
      const Index tail = s.cols() - first, width = std::min(kPanel, tail);
      const MatrixOf<T> mixed = product(rows.rightCols(tail), s.block(first, first, tail, width));
      VectorOf<T> sum = VectorOf<T>::Zero(block.size);
      for (Index j = 0; j < width; ++j) sum += mixed.col(j).cwiseProduct(rows.col(first + j));
      forms.segment(block.begin, block.size) += 2 * sum.template cast<double>();
    }
  });
  return forms;
}

class SampleSide final : public ScufsSteps {
 public:
  SampleSide(const View& x, const Matrix& t, const Sparse& laplacian, bool allows_float)
      : x_(x),
        t_(t),
        laplacian_(laplacian),
        is_narrow_(allows_float && x.cols() > kFewSamples),
        overlap_(gram(x)),
        rotation_(overlap_, is_narrow_ ? kRotated : 0),
        r_(Matrix::Identity(x.cols(), x.cols())) {
    overlap_ = rotation_.apply_to_both_sides(std::move(overlap_));
  }

  Vector solve_l(const Vector& freedom, double ridge) override {
    return in_best_type([&](auto type) { return step_l<decltype(type)>(freedom, ridge); });
  }

  double solve_r(double ridge) override {
    if (has_l()) return in_best_type([&](auto type) { return step_r<decltype(type)>(ridge); });
    // While L = I, the overlap is XᵀX.
    if (t_ == x_) return finish_r<double>(overlap_, ridge, overlap_);
    return finish_r(overlap_, ridge, rotation_.apply_to_both_sides(product(x_.transpose(), t_)));
  }

  void rebalance(double factor) override {
    k_ *= factor;
    r_ /= factor;
  }

  void errors(Matrix& out) const override {
    if (!has_l()) return void(out = residual(x_, rotation_.undo_on_both_sides(r_)));
    // X − TKR = (X − T) + T (I − KR), so rounding is relative to the errors, not to X.
    const MatrixOf<float> rest = is_narrow_ ? rest_of_t<float>() : rest_of_t<double>();
    const MatrixOf<float> unexplained = product(narrow_t_, rest);
    parallel_for(out.cols(), grain(out.rows()), [&](Index j) {
      out.col(j) = x_.col(j) - t_.col(j) + unexplained.col(j).cast<double>();
    });
  }

  Matrix dictionary() const override {
    return has_l() ? product(t_, rotation_.undo_on_both_sides(k_)) : Matrix(x_);
  }
  DenseOrFactored release_r() override { return rotation_.undo_on_both_sides(std::move(r_)); }

 private:
  bool has_l() const { return k_.size() > 0; }

  // Returns step(T()) for the narrowest type T that still serves.
  template <class Step>
  std::invoke_result_t<Step, double> in_best_type(Step step) {
    try {
      if (is_narrow_) return step(float());
    } catch (const std::domain_error&) {
      is_narrow_ = false;
      narrow_x_ = {};
      if (has_l()) overlap_ = gram(rotated<double>(t_));
    }
    return step(double());
  }

  template <class T, class From>
  MatrixOf<T> rotated(const From& a) const {
    return rotation_.apply(evaluate(a.template cast<T>()));
  }

  template <class T>
  ViewOf<T> rotated_x() {
    MatrixOf<T>& kept = std::get<MatrixOf<T>&>(std::tie(narrow_x_, wide_x_));
    if (kept.size() == 0) kept = rotated<T>(x_);
    return view(kept);
  }

  // With H = Xᵀ diag(freedom) X and P = (RᵀHR + ridge I)⁻¹Rᵀ, L is T P Xᵀ diag(freedom).
  template <class T>
  Vector step_l(const Vector& freedom, double ridge) {
    const ViewOf<T> x = rotated_x<T>();
    const VectorOf<T> roots = freedom.cwiseSqrt().cast<T>();
    const MatrixOf<T> h = gram(evaluate(roots.asDiagonal() * x)), r = r_.cast<T>();
    const MatrixOf<T> p =
        solve_ridge<T>(lower_product<T>(r.transpose(), product(h, r)), ridge, r.transpose());
    k_ = product(p, h).template cast<double>();
    MatrixOf<T> t = rotated<T>(t_);
    const MatrixOf<T> overlap = gram(t);
    overlap_ = overlap.template cast<double>();
    if constexpr (std::is_same_v<T, float>) {
      narrow_t_ = std::move(t);
    } else {
      narrow_t_ = evaluate(t.template cast<float>());
    }
    const Vector squares = quadratic_forms(x, lower_product<T>(p.transpose(), product(overlap, p)));
    return freedom.cwiseProduct(squares.cwiseMax(0.0).cwiseSqrt());
  }

  template <class T>
  double step_r(double ridge) {
    const Converted<T> k(view(k_)), overlap(view(overlap_));
    MatrixOf<T> cross = product(k.view.transpose(), overlap.view);
    const MatrixOf<T> system = lower_product<T>(cross, k.view);
    return finish_r(system, ridge, std::move(cross));
  }

  // Takes AᵀA and AᵀT.
  template <class T>
  double finish_r(const MatrixOf<T>& system, double ridge, MatrixOf<T> cross) {
    if (laplacian_.nonZeros() == 0) {
      r_ = solve_ridge(system, ridge, std::move(cross)).template cast<double>();
      return r_.squaredNorm();
    }
    // The Laplacian is sparse only in the samples' own basis.
    Matrix r = solve_smooth(system.template cast<double>(), ridge, laplacian_,
                            rotation_.undo<double>(cross.template cast<double>()));
    const double size = r.cwiseProduct(roughen(r, laplacian_)).sum();
    r_ = rotation_.apply(std::move(r));
    return size;
  }

  // (I − KR) Qᵀ
  template <class T>
  MatrixOf<float> rest_of_t() const {
    MatrixOf<T> rest = MatrixOf<T>::Identity(r_.rows(), r_.cols());
    multiply<T>(Converted<T>(view(k_)).view, Converted<T>(view(r_)).view, rest, -1, 1);
    return rotation_.undo(std::move(rest)).template cast<float>();
  }

  View x_;
  const Matrix& t_;
  const Sparse& laplacian_;
  bool is_narrow_;
  Matrix overlap_;  // TᵀT, once L has been learnt.
  const Rotation rotation_;
  Matrix r_, k_, wide_x_;
  MatrixOf<float> narrow_x_, narrow_t_;
};

}  // namespace

std::unique_ptr<ScufsSteps> sample_side(const View& x, const Matrix& t, const Sparse& laplacian,
                                        bool allows_float) {
  return std::make_unique<SampleSide>(x, t, laplacian, allows_float);
}

}  // namespace subspan
