#include "mixture/flats.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "linalg/decay.hpp"
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "optimise/iteration.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// As a share of the samples' own variance. It is well above the rounding of float32.
constexpr double kLeastVariance = 1e-8;
constexpr double kTolerance = 1e-3;
// Samples on no flat belong to the Gaussian of all samples, whose share stays within these bounds.
constexpr double kFewestStrays = 0.002, kMostStrays = 0.2;
constexpr Index kBlock = 512;

// The chance that two entries of a feature are equal. On a grid of m values that is 1 / m, and
// rounding adds 1 / m² of the variance.
struct TieChances {
  double of_all, without_commonest;
};

TieChances tie_chances(Vector values) {
  std::sort(values.begin(), values.end());
  double pairs = 0, longest = 0;
  for (auto first = values.begin(); first != values.end();) {
    const auto last = std::upper_bound(first, values.end(), *first);
    const double run = double(last - first);
    pairs += run * (run - 1);
    longest = std::max(longest, run);
    first = last;
  }
  const auto pairs_of = [](double count) { return count * (count - 1); };
  const double n = double(values.size());
  return {pairs / std::max(pairs_of(n), 1.0),
          (pairs - pairs_of(longest)) / std::max(pairs_of(n - longest), 1.0)};
}

double log_determinant(const Eigen::LLT<Matrix>& factor) {
  return 2 * factor.matrixLLT().diagonal().array().log().sum();
}

// By Stirling's series, since std::lgamma writes to a global. It leaves out ½ log 2π.
double log_gamma(double x) { return (x - 0.5) * std::log(x) - x + 1 / (12 * x); }

// What depends on m alone in the log of m times Student's density after m samples in d dimensions.
// Like every density here, it leaves out (2π)^(−d/2).
double student_constant(double m, double d) {
  return log_gamma((m + 1) / 2) - log_gamma((m + 1 - d) / 2) + d / 2 * std::log(2.0) +
         (m + 1 - d) / 2 * std::log1p(1 / m) + 1.5 * std::log(m);
}

struct Spread {
  double count;
  Vector mean;
  Eigenpairs axes;

  explicit Spread(const Matrix& moments) {
    const Index d = moments.rows() - 1;
    count = moments(d, d);
    mean = moments.col(d).head(d) / count;
    axes = eigh(moments.topLeftCorner(d, d) / count - mean * mean.transpose());
    axes.values = axes.values.cwiseMax(kLeastVariance);
  }
};

Matrix without_small(const Matrix& weights, double fewest) {
  std::vector<Index> kept;
  for (Index c = 0; c < weights.cols(); ++c) {
    if (weights.col(c).sum() > fewest) kept.push_back(c);
  }
  return weights(Eigen::all, kept);
}

}  // namespace

FlatModel::FlatModel(const View& x) : mean_(x.rowwise().mean()) {
  const Index d = x.rows(), n = x.cols();
  Matrix scores = x.colwise() - mean_;
  Vector scales = (row_squares(scores) / double(n)).cwiseSqrt(), ties(d), rare_ties(d);
  for (Index j = 0; j < d; ++j) {
    scales[j] = x.row(j).minCoeff() < x.row(j).maxCoeff() && scales[j] > 0 ? 1 / scales[j] : 0;
    const TieChances chances = tie_chances(x.row(j));
    ties[j] = chances.of_all;
    rare_ties[j] = chances.without_commonest;
  }
  scores = scales.asDiagonal() * scores;
  const Eigenpairs axes = eigh(gram(scores.transpose()) / double(n));
  rank_ = (axes.values.array() > kLeastVariance).count();
  const Matrix white = axes.values.head(rank_).cwiseSqrt().cwiseInverse().asDiagonal() *
                       axes.vectors.leftCols(rank_).transpose();
  whitener_ = white * scales.asDiagonal();
  points_ = Matrix::Ones(n, rank_ + 1);
  multiply<double>(scores.transpose(), white.transpose(), points_.leftCols(rank_));
  products_ = packed_outer_rows(points_);
  squares_ = points().rowwise().squaredNorm();
  const auto floor_from = [&](const Vector& chances) -> Matrix {
    const Matrix rounding = white * chances.asDiagonal();
    return rounding.lazyProduct(rounding.transpose()) +
           kLeastVariance * Matrix::Identity(rank_, rank_);
  };
  fitting_floor_ = floor_from(rare_ties);
  judging_floor_ = floor_from(ties);
}

Matrix FlatModel::moments(const Matrix& weights) const {
  return product(weights.transpose(), products_);
}

Matrix FlatModel::floored(const RowVector& moments, const Matrix& floor) const {
  Matrix out = unpacked(moments, rank_ + 1);
  out.topLeftCorner(rank_, rank_) += out(rank_, rank_) * floor;
  return out;
}

// Each sample is judged by Student's predictive density of the other samples, or it would hold on
// to whichever Gaussian it helped to fit. With the moments S of m samples, q = zᵀS⁻¹z and the
// sample's weight w, taking it out multiplies det S by 1 − w q. Its log density is then
//   constant(m − w) − ½ log det S + (m − w)/2 log(1 − w q) − (m − w + 1)/2 log(1 − w q + q).
Memberships FlatModel::step(const Matrix& weights, double stray_share) const {
  const Index n = weights.rows(), k = weights.cols();
  const double d = double(rank_);
  const Matrix sums = moments(weights);
  const Vector counts = sums.rightCols(1);
  Matrix inverses(k, sums.cols());
  Vector constants(k), slopes(k);
  for (Index c = 0; c < k; ++c) {
    const Eigen::LLT<Matrix> factor(floored(sums.row(c), fitting_floor_));
    inverses.row(c) = packed(factor.solve(Matrix::Identity(rank_ + 1, rank_ + 1)), 2);
    const double whole = student_constant(counts[c], d);
    constants[c] = whole - log_determinant(factor) / 2 - std::log(double(n));
    slopes[c] = whole - student_constant(counts[c] - 1, d);
  }
  Memberships out{Matrix(n, k)};
  const double total = parallel_sum(n, kBlock, 0.0, [&](Block block) {
    auto logs = out.weights.middleRows(block.begin, block.size);
    multiply<double>(products_.middleRows(block.begin, block.size), inverses.transpose(), logs);
    const Eigen::ArrayXd alone = -squares_.segment(block.begin, block.size) / 2;
    Eigen::ArrayXd top = alone + std::log(stray_share);
    for (Index c = 0; c < k; ++c) {
      const auto w = weights.col(c).segment(block.begin, block.size).array();
      auto q = logs.col(c).array();
      const Eigen::ArrayXf left = (1 - w * q).max(1e-9).cast<float>();
      const Eigen::ArrayXf ratio = q.max(0.0).cast<float>() / left;
      const Eigen::ArrayXf loss =
          left.log() + (counts[c] + 1 - w).cast<float>().eval() * ratio.log1p();
      q = constants[c] - slopes[c] * w - loss.cast<double>() / 2;
      top = top.max(q);
    }
    Eigen::ArrayXd sum = (alone + std::log(stray_share) - top).exp();
    for (Index c = 0; c < k; ++c) {
      vectorised([column = logs.col(c).data(), peaks = top.data(), size = block.size](auto)
                     SUBSPAN_INLINE {
#pragma omp simd
                       for (Index i = 0; i < size; ++i)
                         column[i] = decay(peaks[i] - column[i], kKernelCutoff);
                     });
      sum += logs.col(c).array();
    }
    logs = sum.inverse().matrix().eval().asDiagonal() * logs;
    return (top + sum.log() - alone).sum();
  });
  out.evidence = total / double(n);
  return out;
}

Memberships FlatModel::refine(Matrix weights, Index most_steps) const {
  Memberships now{without_small(weights, fewest_samples())};
  double stray_share = 0.01;
  iterate({most_steps, kTolerance}, [&](Index) {
    poll();
    if (now.count() == 0) return Step{0, 0};
    const Memberships next = step(now.weights, stray_share);
    const double change = std::abs(next.evidence - now.evidence);
    const double strays = 1 - next.weights.sum() / double(next.weights.rows());
    stray_share = std::clamp(strays, kFewestStrays, kMostStrays);
    now = {without_small(next.weights, fewest_samples()), next.evidence};
    return Step{-now.evidence, change};
  });
  return now;
}

double FlatModel::cost(const RowVector& moments) const {
  const double m = std::max(moments[moments.size() - 1], 1e-300), d = double(rank_);
  const double volume =
      log_determinant(Eigen::LLT<Matrix>(floored(moments, fitting_floor_))) - (d + 1) * std::log(m);
  return m * (volume / 2 - std::log(m) + d * (d + 3) / 2 / std::max(m - fewest_samples(), 1.0));
}

std::vector<FlatShape> FlatModel::shapes(const Matrix& weights) const {
  const Matrix sums = moments(weights);
  std::vector<FlatShape> out(weights.cols(), {1, 1, 0});
  if (rank_ < 2) return out;
  Matrix halves(weights.rows(), weights.cols());
  for (Index c = 0; c < weights.cols(); ++c) {
    const Spread spread(floored(sums.row(c), judging_floor_));
    const auto thinner = spread.axes.values.tail(rank_ - 1);
    Index place;
    out[c].gap = spread.axes.values.head(rank_ - 1).cwiseQuotient(thinner).maxCoeff(&place);
    out[c].thickness = thinner[place];
    const Vector longest = spread.axes.vectors.col(0), along = points().lazyProduct(longest);
    halves.col(c) = (along.array() > spread.mean.dot(longest)).select(weights.col(c), 0.0);
  }
  const Matrix upper = moments(halves);
  for (Index c = 0; c < weights.cols(); ++c) {
    const RowVector lower = sums.row(c) - upper.row(c);
    const bool has_halves = std::min(upper(c, upper.cols() - 1), lower[lower.size() - 1]) > 1;
    if (!has_halves) continue;
    out[c].bend = (cost(sums.row(c)) - cost(upper.row(c)) - cost(lower)) / sums(c, sums.cols() - 1);
  }
  return out;
}

std::vector<Flat> FlatModel::flats(const Matrix& weights) const {
  const Matrix sums = moments(weights);
  std::vector<Flat> out;
  for (Index c = 0; c < weights.cols(); ++c) {
    const Spread spread(floored(sums.row(c), fitting_floor_));
    const Vector& variances = spread.axes.values;
    const Matrix scaled = spread.axes.vectors * variances.cwiseSqrt().cwiseInverse().asDiagonal();
    const Vector centre = whitener_.lazyProduct(mean_) + spread.mean;
    out.push_back({whitener_.transpose().lazyProduct(scaled),
                   centre.transpose().lazyProduct(scaled),
                   std::log(spread.count) - variances.array().log().sum() / 2});
  }
  return out;
}

}  // namespace subspan
