#include "representation/ssc_admm.hpp"

#include "optimise/columns.hpp"
#include "representation/ssc_projection.hpp"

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
// Float32 serves down to this tolerance, and saves time above this many multiply-adds in a product.
constexpr double kFloatTolerance = 1e-4, kSmallWork = 1e7;

// The penalty is reviewed in the last iteration of each period.
constexpr Index kPeriod = 5;
// After this many iterations, an atom below this share of the threshold seldom passes it within a
// long period. Skipping those until its last iteration pays if it leaves few of the rows.
constexpr Index kSettled = 20, kLongPeriod = 2 * kPeriod;
constexpr double kNearThreshold = 0.8, kLargestWorkingShare = 0.2;

template <class T>
class BlockAdmm {
 public:
  BlockAdmm(const SscProjection<T>& project, const SscOptions& options, Block block)
      : project_(project),
        options_(options),
        block_(block),
        n_(project.y().cols()),
        rows_(project.y().rows()),
        weight_loss_{.l1 = 1, .ridge = options.ridge},
        point_(MatrixOf<T>::Zero(n_ + rows_, block.size)),
        state_(point_),
        images_(project, project.has_few_rows() ? block.size : 0) {}

  History solve() {
    double objective = 0;
    Index done = 0;
    return iterate(options_.stop, [&](Index iteration) {
      if (iteration >= kSettled && iteration % kLongPeriod == 0 &&
          iteration + kLongPeriod <= options_.stop.max_iterations && find_working_sets()) {
        iterate_on_working_sets(kLongPeriod - 1);
        done += kLongPeriod - 1;
      }
      if (iteration < done) return Step{objective, kInfinity};
      const Step step = iterate_on_all(++done % kPeriod == 0);
      objective = step.objective;
      return step;
    });
  }

  void write(ColumnWriter& writer) const {
    const EntryProx<T> prox(weight_loss_, penalty_);
    std::vector<Entry> column;
    for (Index j = 0; j < block_.size; ++j) {
      column.clear();
      double sum = 0;
      for (int i = 0; i < n_; ++i) {
        if (i != block_.begin + j) sum += column.emplace_back(Entry{i, prox(state_(i, j))}).value;
      }
      if (options_.affine && sum > 0.5) {
        for (Entry& entry : column) entry.value /= sum;
      }
      writer.append(column);
    }
  }

 private:
  SplitSums split_errors(T* point, T* state) const {
    const Index d = rows_ - options_.affine;
    return split_step(options_.loss, penalty_, point, state, d) +=
           split_step({}, penalty_, point + d, state + d, options_.affine);
  }

  void shrink_images(Index j) {
    const auto atom = [own = block_.begin + j](int i) { return i == own ? -1 : i; };
    images_.shrink(j, {weight_loss_, penalty_}, &state_(0, j), n_, atom);
  }

  Step iterate_on_all(bool reviews_penalty) {
    project_(block_.begin, point_, images_.point);
    SplitSums sums;
    for (Index j = 0; j < block_.size; ++j) {
      const auto step = [&](const EntryLoss& loss, Index begin, Index end) {
        sums += split_step(loss, penalty_, &point_(begin, j), &state_(begin, j), end - begin);
      };
      const Index own = block_.begin + j;
      step(weight_loss_, 0, own);
      step({}, own, own + 1);
      step(weight_loss_, own + 1, n_);
      sums += split_errors(&point_(n_, j), &state_(n_, j));
      if (!project_.has_few_rows()) continue;
      images_.relax(j);
      shrink_images(j);
    }
    const double primal = sums.residuals.primal(), dual = kDualWeight * sums.residuals.dual();
    if (const double factor = reviews_penalty ? balance_.factor(primal, dual) : 1; factor != 1) {
      rescale_split(factor, point_.data(), state_.data(), point_.size());
      if (project_.has_few_rows()) images_.rescale(factor);
      penalty_ *= factor;
    }
    return {sums.loss, std::max(primal, dual)};
  }

  // Lists each column's rows of C that are near the threshold, and then its rows of E.
  bool find_working_sets() {
    const double most = kLargestWorkingShare * double(n_);
    if (2 * double(rows_) > most) return false;
    working_.resize(block_.size);
    std::size_t total = 0;
    for (Index j = 0; j < block_.size; ++j) {
      find_support(&state_(0, j), n_, T(kNearThreshold / penalty_), working_[j]);
      std::erase(working_[j], block_.begin + j);
      for (Index i = 0; i < rows_; ++i) working_[j].push_back(int(n_ + i));
      total += working_[j].size();
      if (double(total) > most * double(j + 4)) return false;
    }
    return true;
  }

  // While z stays zero, an entry's state s becomes (1 − α) s + α step·w, where w is the
  // projection's residual and α the relaxation. So the rows outside the working sets wait, and then
  // catch up in one product with the same running mix of the residuals.
  void iterate_on_working_sets(Index count) {
    constexpr T kKept = T(1 - kRelaxation);
    const EntryProx<T> prox(weight_loss_, penalty_);
    const MatrixOf<T>& step = project_.transposed_step();
    MatrixOf<T> mixes = MatrixOf<T>::Zero(rows_, block_.size), gathered;
    std::vector<VectorOf<T>> states(block_.size);
    VectorOf<T> point, residual;
    for (Index j = 0; j < block_.size; ++j) {
      const std::vector<int>& rows = working_[j];
      const Index size = std::ssize(rows), atoms = size - rows_;
      const auto target = project_.y().col(block_.begin + j);
      if (gathered.cols() < size) gathered.resize(rows_, 2 * size);
      VectorOf<T>& state = states[j];
      point.resize(size);
      state.resize(size);
      for (Index k = 0; k < size; ++k) {
        std::copy_n(&step(0, rows[k]), rows_, &gathered(0, k));
        point[k] = point_(rows[k], j);
        state[k] = state_(rows[k], j);
      }
      for (Index iteration = 0; iteration < count; ++iteration) {
        residual = target - point.tail(rows_) - images_.point.col(j);
        mixes.col(j) = kKept * mixes.col(j) + T(kRelaxation) * residual;
        point.noalias() += gathered.leftCols(size).transpose() * residual;
        images_.point.col(j) = target - point.tail(rows_);
        split_step(weight_loss_, penalty_, point.data(), state.data(), atoms);
        split_errors(&point[atoms], &state[atoms]);
        images_.relax(j);
        images_.shrink(j, prox, state.data(), atoms, [&](int k) { return rows[k]; });
      }
      point_.col(j).tail(rows_) = point.tail(rows_);
    }
    multiply<T>(step.transpose(), mixes, state_, 1, T(std::pow(kKept, count)));
    for (Index j = 0; j < block_.size; ++j) {
      for (Index k = 0; k < states[j].size(); ++k) state_(working_[j][k], j) = states[j][k];
      vectorised([=, n = n_, state = &state_(0, j), point = &point_(0, j)](auto) SUBSPAN_INLINE {
#pragma omp simd
        for (Index i = 0; i < n; ++i) point[i] = 2 * prox(state[i]) - state[i];
      });
      point_(block_.begin + j, j) = -state_(block_.begin + j, j);
      shrink_images(j);
    }
  }

  const SscProjection<T>& project_;
  const SscOptions& options_;
  const Block block_;
  const Index n_, rows_;
  const EntryLoss weight_loss_;
  MatrixOf<T> point_, state_;
  Images<T> images_;
  std::vector<std::vector<int>> working_;
  double penalty_ = kFirstPenalty;
  PenaltyBalance balance_{3};
};

template <class T>
Solution<Sparse> solve(const Matrix& y, const SscOptions& options) {
  const Index n = y.cols();
  const SscProjection<T> project(y);
  const Index block_size = std::min<Index>(160, block_count(n, 2));
  return solve_columns(n, n, block_size, [&](Block block, ColumnWriter& writer) {
    BlockAdmm<T> admm(project, options, block);
    const History history = admm.solve();
    admm.write(writer);
    return history;
  });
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

  const bool suits_float =
      options.stop.tolerance >= kFloatTolerance && double(y.size()) * double(n) > kSmallWork;
  return suits_float ? solve<float>(y, scaled) : solve<T>(y, scaled);
}

template Solution<Sparse> ssc_admm(const View&, const SscOptions&);
template Solution<Sparse> ssc_admm(const ViewOf<float>&, const SscOptions&);

}  // namespace subspan
