#include "representation/latlrr.hpp"

#include "optimise/proximal.hpp"

// With X = UΣVᵀ, the optimum has C = VW and L = MUᵀ. ADMM alternates between the projection of
// (W, M, E) on the set UΣW + MΣVᵀ + E = X and their three proximal operators. Two blocks converge
// at a fixed penalty, which the published three-block method does not promise.
namespace subspan {
namespace {

// The objective feels the primal residual far more than the dual one.
constexpr double kDualWeight = 0.1;

// The projection's multiplier solves Y + XXᵀY + YXᵀX = R, which is diagonal in the singular bases.
class Projection {
 public:
  Projection(const View& x, const Svd& svd) : x_(x), svd_(svd) {
    const Eigen::ArrayXd squares = svd.values.array().square();
    share_ = squares / (1 + squares);
    const auto outer_sum = [&](const Eigen::ArrayXd& v) {
      return Eigen::ArrayXXd(v.replicate(1, v.size()).rowwise() + v.transpose());
    };
    coupling_ = (1 + outer_sum(squares)).inverse() - 1 + outer_sum(share_.array());
  }

  void operator()(Matrix& w, Matrix& m, Matrix& e) const {
    const auto& [u, values, vt] = svd_;
    const auto sigma = values.asDiagonal(), share = share_.asDiagonal();
    Matrix r = evaluate(x_ - e);
    subtract(evaluate(sigma * w), evaluate(m * sigma), r);
    const Matrix left = product(u.transpose(), r), right = product(r, vt.transpose());
    const Matrix core = product(left, vt.transpose()), coupled = core.cwiseProduct(coupling_);
    // Y = R − U P − Q Vᵀ
    const Matrix p = evaluate(share * left - product(coupled, vt)), q = evaluate(right * share);
    subtract(p, q, r);
    e = evaluate(e + r);
    w = evaluate(w + sigma * (left - p - product(Matrix(core * share), vt)));
    m = evaluate(m + (right - q - product(u, Matrix(share * core - coupled))) * sigma);
  }

 private:
  // out −= U P + Q Vᵀ
  void subtract(const Matrix& p, const Matrix& q, Matrix& out) const {
    multiply<double>(svd_.u, p, out, -1, 1);
    multiply<double>(q, svd_.vt, out, -1, 1);
  }

  View x_;
  const Svd& svd_;
  Vector share_;
  Matrix coupling_;
};

}  // namespace

LatLrrResult latlrr(const View& x, const LatLrrOptions& options) {
  const Index d = x.rows(), n = x.cols();
  const Svd svd = thin_svd(x);
  const Projection project(x, svd);
  const EntryLoss loss{.l1 = options.lambda};
  NuclearSplit w(svd.rank(), n), m(d, svd.rank());
  Matrix e = Matrix::Zero(d, n), e_state = e;
  double penalty = 2;
  PenaltyBalance balance(3);
  History history = iterate(options.stop, [&](Index) {
    project(w.point, m.point, e);
    SplitSums sums = parallel_sum(n, grain(d), SplitSums{}, [&](Block block) {
      return split_step(loss, penalty, &e(0, block.begin), &e_state(0, block.begin),
                        d * block.size);
    });
    sums += w.step(penalty);
    sums += m.step(penalty);
    sums.residuals.size = std::max(sums.residuals.size, 1e-2);
    const double primal = sums.residuals.primal(), dual = kDualWeight * sums.residuals.dual();
    if (const double factor = balance.factor(primal, dual); factor != 1) {
      rescale_split(factor, e.data(), e_state.data(), e.size());
      w.rescale(factor);
      m.rescale(factor);
      penalty *= factor;
    }
    return Step{sums.loss, std::max(primal, dual)};
  });
  const Matrix coordinates = svd.values.asDiagonal() * svd.vt;
  return {
      {{product(w.z.u.transpose(), svd.vt), w.z.values.asDiagonal() * w.z.vt}, std::move(history)},
      product(to_dense(m.z), coordinates)};
}

}  // namespace subspan
