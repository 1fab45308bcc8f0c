#include "representation/latlrr.hpp"

#include <optional>

#include "optimise/nuclear_split.hpp"

// With X = UΣVᵀ, the optimum has C = VWᵀ and L = MUᵀ. ADMM alternates between the projection of
// (W, M, E) on the set UΣWᵀ + MΣVᵀ + E = X and their three proximal operators. Two blocks converge
// at a fixed penalty, which the published three-block method does not promise. Transposing X swaps
// W and M, so the iterations take it with at least as many rows as columns.
namespace subspan {
namespace {

// X is scaled, which sets the ratio of the penalty on E to that on W and M. Measured on faces,
// digits and planted subspaces.
constexpr double kSampleLength = 2.2;
constexpr double kFirstPenalty = 8;
// The objective feels the primal residual far more than the dual one.
constexpr double kDualWeight = 0.1;
// The constraint's violation may add about five times the tolerance to the objective.
constexpr double kExcessWeight = 0.2;
// Beyond this, one decomposition can use all threads.
constexpr Index kLargestSerialRank = 900;
// Below this many multiply-adds in a product, float32 saves no time.
constexpr double kSmallWork = 2e6;

template <class T>
class Projection {
  using Dense = MatrixOf<T>;

 public:
  Projection(const Matrix& x, const Svd& svd)
      : x_(x.cast<T>()),
        u_(svd.u.cast<T>()),
        v_(svd.vt.transpose().cast<T>()),
        values_(svd.values.cast<T>()),
        damping_((1 + values_.array().square()).inverse()) {}

  // The multiplier solves Y + XXᵀY + YXᵀX = X − E − UΣWᵀ − MΣVᵀ, which is diagonal in the singular
  // bases. Then E gains Y, M gains YVΣ and W gains YᵀUΣ.
  void operator()(Dense& w, Dense& m, Dense& e) const {
    const auto sigma = values_.asDiagonal(), damping = damping_.asDiagonal();
    Dense rest = evaluate(x_ - e), yv = product(rest, v_);
    const Dense wv = product(w.transpose(), v_);
    if (v_.cols() < v_.rows()) project_beyond_v(rest, yv, wv, w, e);
    for_columns(m, [&](Index j) { yv.col(j) -= values_[j] * m.col(j); });
    Dense inside = product(u_.transpose(), yv), core = inside - sigma * wv;  // UᵀYV
    for_columns(m, [&](Index j) {
      core.col(j).array() /= 1 + values_[j] * values_[j] + values_.array().square();
      yv.col(j) *= damping_[j];
    });
    inside = core - inside * damping;
    multiply<T>(u_, inside, yv, 1, 1);
    for_columns(m, [&](Index j) { m.col(j) += values_[j] * yv.col(j); });
    multiply<T>(yv, v_.transpose(), e, 1, 1);
    core = sigma * core;
    multiply<T>(v_, core.transpose(), w, 1, 1);
  }

 private:
  template <class Body>
  static void for_columns(const Dense& matrix, Body body) {
    parallel_for(matrix.cols(), grain(matrix.rows()), body);
  }

  // The part Y (I − VVᵀ), which only an X of deficient rank has, and which M does not reach.
  void project_beyond_v(Dense& rest, const Dense& rest_v, const Dense& wv, Dense& w,
                        Dense& e) const {
    const auto sigma = values_.asDiagonal();
    multiply<T>(rest_v, v_.transpose(), rest, -1, 1);
    const Dense fitted = sigma * (w.transpose() - product(wv, v_.transpose()));
    const Dense gain =
        values_.cwiseProduct(damping_).asDiagonal() * (product(u_.transpose(), rest) - fitted);
    w += gain.transpose();
    multiply<T>(u_, Dense(fitted + sigma * gain), rest, -1, 1);
    for_columns(e, [&](Index j) { e.col(j) += rest.col(j); });
  }

  Dense x_, u_, v_;
  VectorOf<T> values_, damping_;
};

template <class T>
struct Admm {
  Projection<T> project;
  Vector squared_values;
  NuclearSplit<T> w, m;
  MatrixOf<T> e, e_state;

  Admm(const Matrix& x, const Svd& svd)
      : project(x, svd),
        squared_values(svd.values.cwiseAbs2()),
        w(x.cols(), svd.rank()),
        m(x.rows(), svd.rank()),
        e(MatrixOf<T>::Zero(x.rows(), x.cols())),
        e_state(e) {}

  Admm(const Matrix& x, const Svd& svd, const Admm<float>& early)
      : project(x, svd),
        squared_values(svd.values.cwiseAbs2()),
        w(early.w),
        m(early.m),
        e(early.e.template cast<T>()),
        e_state(early.e_state.template cast<T>()) {}

  SplitSums shrink_both(double penalty) {
    w.relax();
    m.relax();
    if (w.z.cols() <= kLargestSerialRank) {
      parallel_tasks(2, [&](Index task, int) { (task == 0 ? w : m).decompose(penalty); });
    } else {
      w.decompose(penalty);
      m.decompose(penalty);
    }
    return w.shrink(penalty) += m.shrink(penalty);
  }

  Step step(const EntryLoss& loss, double& penalty, PenaltyBalance& balance) {
    project(w.point, m.point, e);
    SplitSums sums = parallel_sum(e.cols(), grain(e.rows()), SplitSums{}, [&](Block block) {
      return split_step(loss, penalty, &e(0, block.begin), &e_state(0, block.begin),
                        e.rows() * block.size);
    });
    const double entry_gap = sums.residuals.gap;
    sums += shrink_both(penalty);
    sums.residuals.size = std::max(sums.residuals.size, 1e-2);
    // Σ magnifies the gaps of W and M. This is about the share that they add to the objective.
    const double misfit = entry_gap + squared_values.dot(w.gaps + m.gaps);
    const double excess = loss.l1 * std::sqrt(misfit * double(e.size())) / std::max(sums.loss, 1.0);
    const double primal = sums.residuals.primal();
    const double dual = kDualWeight * sums.residuals.dual();
    if (const double factor = balance.factor(primal, dual); factor != 1) {
      rescale_split(factor, e.data(), e_state.data(), e.size());
      w.rescale(factor);
      m.rescale(factor);
      penalty *= factor;
    }
    return {sums.loss, std::max({primal, dual, kExcessWeight * excess})};
  }
};

// Whether rounding to float32 is still far below what the iterations resolve. A Gram matrix in it
// loses the singular values below 3e-4, and the threshold is 1/penalty.
bool suits_float32(Index iteration, double error, double penalty) {
  return iteration < 300 && error > 1e-4 && penalty <= 256;
}

struct Optimum {
  Svd w, m;
  History history;
};

Optimum minimise(const Matrix& x, const Svd& svd, const EntryLoss& loss, const StopRule& stop) {
  std::optional<Admm<float>> early;
  std::optional<Admm<double>> late;
  if (double(x.size()) * double(svd.rank()) > kSmallWork) {
    early.emplace(x, svd);
  } else {
    late.emplace(x, svd);
  }
  double penalty = kFirstPenalty;
  PenaltyBalance balance(3);
  History history = iterate(stop, [&](Index iteration) {
    if (late) return late->step(loss, penalty, balance);
    const Step step = early->step(loss, penalty, balance);
    if (!suits_float32(iteration, step.error, penalty)) {
      late.emplace(x, svd, *early);
      early.reset();
    }
    return step;
  });
  const auto shrink = [&](const auto& split) {
    return shrink_singular_values(Converted<double>(view(split.state)).view, 1 / penalty);
  };
  if (late) return {shrink(late->w), shrink(late->m), std::move(history)};
  return {shrink(early->w), shrink(early->m), std::move(history)};
}

}  // namespace

LatLrrResult latlrr(const View& x, const LatLrrOptions& options) {
  const bool is_transposed = x.rows() < x.cols();
  const Matrix tall =
      is_transposed ? evaluate(kSampleLength * x.transpose()) : evaluate(kSampleLength * x);
  const Svd svd = thin_svd(view(tall));
  auto [w, m, history] = minimise(tall, svd, {.l1 = options.lambda / kSampleLength}, options.stop);
  if (is_transposed) std::swap(w, m);
  const Matrix vt = is_transposed ? svd.u.transpose() : svd.vt;
  const Matrix coordinates = (svd.values / kSampleLength).asDiagonal() * vt;
  return {{{product(w.vt, vt), w.values.asDiagonal() * w.u.transpose()}, std::move(history)},
          product(to_dense(m), coordinates)};
}

}  // namespace subspan
