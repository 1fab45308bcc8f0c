#include "representation/ssc_admm.hpp"

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "optimise/columns.hpp"

// One block of ADMM is the projection of (C, E) on the set YC + E = Y, and the other is entry-wise.
// Y is X rescaled, which sets the ratio of the penalties on C and E. The affine constraint is a
// constant row of Y whose E must be zero. The columns are independent problems, so each block of
// them iterates on one thread, with its own penalty, until it has converged.
namespace subspan {
namespace {

// Measured on faces, digits, motion and planted subspaces, in all three forms.
constexpr double kSampleLength = 2;
constexpr double kAffineWeight = 3;
constexpr double kFirstPenalty = 45;
// The objective at C feels the primal residual far more than the dual one.
constexpr double kDualWeight = 0.2;

template <class T>
class Projection {
 public:
  explicit Projection(const Matrix& y) : y_(y.cast<T>()) {
    const Index d = y.rows(), n = y.cols();
    const Cholesky factor(d < n ? gram(y.transpose()) : gram(y), 1);
    if (d < n) {  // M = (YYᵀ + I)⁻¹, and the step is [YᵀM; M] (Y − YC − E).
      step_.resize(n + d, d);
      step_ << factor.solve(y).transpose().cast<T>(), factor.inverse().cast<T>();
    } else {  // P = (YᵀY + I)⁻¹, and the new C is [P, PYᵀ] [C; Y − E].
      step_.resize(n, n + d);
      step_ << factor.inverse().cast<T>(), factor.solve(y.transpose()).cast<T>();
    }
  }

  // `point` is [C; E] for the samples from `first` on.
  void operator()(Index first, MatrixOf<T>& point, MatrixOf<T>& work) const {
    const Index d = y_.rows(), n = y_.cols();
    const auto targets = y_.middleCols(first, point.cols());
    auto c = point.topRows(n), e = point.bottomRows(d);
    if (d < n) {
      work = targets - e;
      multiply<T>(y_, c, work, -1, 1);
      multiply<T>(step_, work, point, 1, 1);
    } else {
      e = targets - e;
      work.resize(n, point.cols());
      multiply<T>(step_, point, work);
      c = work;
      e = targets;
      multiply<T>(y_, work, e, -1, 1);
    }
  }

 private:
  MatrixOf<T> y_, step_;
};

template <class T>
History solve_block(const Projection<T>& project, Index n, Index d, const SscOptions& options,
                    Block block, ColumnWriter& writer) {
  const Index height = n + d + options.affine;
  MatrixOf<T> point = MatrixOf<T>::Zero(height, block.size), state = point, work;
  const EntryLoss weight_loss{.l1 = 1, .ridge = options.ridge};
  double penalty = kFirstPenalty;
  PenaltyBalance balance(3);
  const History history = iterate(options.stop, [&](Index iteration) {
    project(block.begin, point, work);
    SplitSums sums;
    for (Index j = 0; j < block.size; ++j) {
      const auto step = [&](const EntryLoss& loss, Index begin, Index end) {
        sums += split_step(loss, penalty, point.col(j).data() + begin, state.col(j).data() + begin,
                           end - begin);
      };
      const Index own = block.begin + j;
      step(weight_loss, 0, own);
      step({}, own, own + 1);
      step(weight_loss, own + 1, n);
      step(options.loss, n, n + d);
      step({}, n + d, height);
    }
    const double primal = sums.residuals.primal(), dual = kDualWeight * sums.residuals.dual();
    if (iteration % 5 == 4) {
      if (const double factor = balance.factor(primal, dual); factor != 1) {
        rescale_split(factor, point.data(), state.data(), point.size());
        penalty *= factor;
      }
    }
    return Step{sums.loss, std::max(primal, dual)};
  });

  const EntryProx<T> prox(weight_loss, penalty);
  std::vector<Entry> column;
  for (Index j = 0; j < block.size; ++j) {
    column.clear();
    double sum = 0;
    for (int i = 0; i < n; ++i) {
      if (i != block.begin + j) sum += column.emplace_back(Entry{i, prox(state(i, j))}).value;
    }
    if (options.affine && sum > 0.5) {
      for (Entry& entry : column) entry.value /= sum;
    }
    writer.append(column);
  }
  return history;
}

}  // namespace

template <class T>
Solution<Sparse> ssc_admm(const ViewOf<T>& x, const SscOptions& options) {
  const Index d = x.rows(), n = x.cols();
  Matrix y(d + options.affine, n);
  y.topRows(d) = x.template cast<double>();
  const double length = y.topRows(d).norm() / std::sqrt(double(n));
  const double scale = length > 0 ? kSampleLength / length : 1;
  y.topRows(d) *= scale;
  y.bottomRows(options.affine).setConstant(kAffineWeight);
  SscOptions scaled = options;
  scaled.loss = {options.loss.l1 / scale, options.loss.l2 / (scale * scale)};

  const Projection<T> project(y);
  const Index block_size = std::min<Index>(160, block_count(n, 2));
  return solve_columns(n, n, block_size, [&](Block block, ColumnWriter& writer) {
    return solve_block(project, n, d, scaled, block, writer);
  });
}

template Solution<Sparse> ssc_admm(const View&, const SscOptions&);
template Solution<Sparse> ssc_admm(const ViewOf<float>&, const SscOptions&);

}  // namespace subspan
