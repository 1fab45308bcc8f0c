#include "mixture/variational.hpp"

#include <Eigen/Cholesky>
#include <numbers>
#include <utility>

#include "linalg/groups.hpp"
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "mixture/gaps.hpp"
#include "mixture/small_systems.hpp"

namespace subspan {
namespace {

struct Prior {
  Matrix precision;
  double log_determinant;  // Of the covariance.

  explicit Prior(Matrix covariance) {
    covariance.diagonal() = (1 + 1e-12) * covariance.diagonal().array() + 1e-30;
    const Eigen::LDLT<Matrix> factors(covariance);
    precision = factors.solve(Matrix::Identity(covariance.rows(), covariance.cols()));
    log_determinant = factors.vectorD().array().abs().log().sum();
  }
};

// For each sample (z, 1), or for each feature (w, centre): the mean, and the packed second moment.
struct Posteriors {
  Matrix means, moments;
};

class VariationalFit {
 public:
  VariationalFit(const Observed& x, const Gaussian& start, const Matrix& guide,
                 const VariationalOptions& options)
      : x_(x),
        guide_(guide),
        options_(options),
        n_(x.mask.cols()),
        d_(x.mask.rows()),
        rank_(start.rank()),
        counts_(x.mask.rowwise().sum()),
        squares_(row_squares(x.values)),
        noise_(start.noise.cwiseMax(options.least_noise)),
        codes_{Matrix::Ones(n_, rank_ + 1), Matrix(n_, packed_size(rank_ + 1))},
        rows_{Matrix(d_, rank_ + 1), {}},
        code_mean_(Vector::Zero(rank_)),
        code_covariance_(Matrix::Identity(rank_, rank_)) {
    rows_.means << start.loadings, start.centre;
    rows_.moments = packed_outer_rows(rows_.means);
    fit_row_prior();
    row_covariance_.diagonal().array() += noise_.mean();
  }

  double entries() const { return std::max(counts_.sum(), 1.0); }

  // One update of each part. The result is the bound just after that of the features' rows.
  double step() {
    const double divergence = update_codes();
    return update_rows() - divergence;
  }

  // In codes of unit variance, with orthogonal loadings, and without the directions that collapsed.
  Gaussian gaussian() const {
    const auto loadings = rows_.means.leftCols(rank_);
    Gaussian out{rows_.means.col(rank_) + loadings.lazyProduct(code_mean_), Matrix(d_, 0), noise_};
    // What is not known about a feature's row is noise to a new sample.
    const Matrix covariances = rows_.moments - packed_outer_rows(rows_.means);
    const Matrix mean_moment = unpacked(codes_.moments.colwise().mean(), rank_ + 1);
    out.noise += (covariances * packed(mean_moment, 2).transpose()).cwiseMax(0);
    if (rank_ == 0) return out;
    const Matrix white = loadings * semidefinite_factor(code_covariance_, 1e-14);
    const Matrix scaled = noise_.cwiseSqrt().cwiseInverse().asDiagonal() * white;
    const Eigenpairs signal = eigh(gram(scaled));
    out.loadings = white * signal.vectors.leftCols((signal.values.array() > 0.01).count());
    return out;
  }

 private:
  // Returns the divergence of the codes' posteriors from their prior.
  double update_codes() {
    const Index size = packed_size(rank_);
    const Vector precisions = noise_.cwiseInverse();
    const Matrix by_mask = evaluate(precisions.asDiagonal() * rows_.moments.leftCols(size + rank_));
    const Matrix by_value = precisions.asDiagonal() * rows_.means.leftCols(rank_);
    const Prior prior(code_covariance_);
    const RowVector prior_matrix = packed(prior.precision),
                    pull = prior.precision.lazyProduct(code_mean_);
    const double log_determinants = parallel_sum(n_, kBlock, 0.0, [&](Block block) {
      auto moments = codes_.moments.middleRows(block.begin, block.size);
      auto means = codes_.means.block(block.begin, 0, block.size, rank_);
      multiply<double>(x_.mask.middleCols(block.begin, block.size).transpose(), by_mask,
                       moments.leftCols(size + rank_));
      multiply<double>(x_.values.middleCols(block.begin, block.size).transpose(), by_value, means);
      const Matrix targets = (means - moments.middleCols(size, rank_)).rowwise() + pull;
      means = targets;
      moments.leftCols(size).rowwise() += prior_matrix;
      const double evidence =
          solve_small_systems(moments.leftCols(size), means, Solve::kMoments).sum();
      moments.rightCols(rank_ + 1) = codes_.means.middleRows(block.begin, block.size);
      return targets.cwiseProduct(means).sum() - evidence;
    });
    const RowVector mean = codes_.moments.colwise().mean();
    code_mean_ = mean.segment(size, rank_);
    code_covariance_ = unpacked(mean, rank_) - code_mean_ * code_mean_.transpose();
    // Under the prior that fits them best, the divergence's trace term equals the rank.
    return (log_determinants + double(n_) * Prior(code_covariance_).log_determinant) / 2;
  }

  // Returns the log probability of the entries, with the rows integrated out.
  double update_rows() {
    const Prior prior(row_covariance_);
    const RowVector prior_matrix = packed(prior.precision);
    const Vector multiplicities = packed(Matrix::Ones(rank_ + 1, rank_ + 1), 2);
    const Matrix pull = product(row_means_, prior.precision);
    Vector errors(d_);
    const double evidence = parallel_sum(d_, kBlock, 0.0, [&](Block block) {
      const auto precisions = noise_.segment(block.begin, block.size).cwiseInverse().asDiagonal();
      const Matrix sums = product(x_.mask.middleRows(block.begin, block.size), codes_.moments);
      const Matrix targets = product(x_.values.middleRows(block.begin, block.size), codes_.means);
      auto moments = rows_.moments.middleRows(block.begin, block.size);
      auto means = rows_.means.middleRows(block.begin, block.size);
      moments = (precisions * sums).rowwise() + prior_matrix;
      means = precisions * targets + pull.middleRows(block.begin, block.size);
      const double found = solve_small_systems(moments, means, Solve::kMoments).sum();
      auto error = errors.segment(block.begin, block.size) =
          squares_.segment(block.begin, block.size);
      for (Index k = 0; k <= rank_; ++k) error -= 2 * means.col(k).cwiseProduct(targets.col(k));
      for (Index k = 0; k < multiplicities.size(); ++k)
        error += multiplicities[k] * moments.col(k).cwiseProduct(sums.col(k));
      return found;
    });
    const double constant = (squares_.array() / noise_.array()).sum() +
                            counts_.dot((2 * std::numbers::pi * noise_.array()).log().matrix());
    const double pulls = pull.cwiseProduct(row_means_).sum();
    fit_row_prior();
    const double pooled = errors.sum() / entries();
    noise_ = (errors.array() + options_.pooling * pooled) / (counts_.array() + options_.pooling);
    noise_ = noise_.cwiseMax(options_.least_noise);
    return (evidence - constant - pulls - double(d_) * prior.log_determinant) / 2;
  }

  // The prior's means are the projection of the rows on the guide.
  void fit_row_prior() {
    const Matrix along = product(guide_.transpose(), rows_.means);
    row_means_ = product(guide_, along);
    row_covariance_ =
        unpacked(rows_.moments.colwise().mean(), rank_ + 1) - gram(along) / double(d_);
  }

  static constexpr Index kBlock = 256;
  const Observed& x_;
  const Matrix& guide_;
  const VariationalOptions& options_;
  const Index n_, d_, rank_;
  const Vector counts_, squares_;  // For each feature.
  Vector noise_;
  Posteriors codes_, rows_;
  Vector code_mean_;
  Matrix code_covariance_, row_means_, row_covariance_;
};

}  // namespace

Refitted refit_observed(const View& x, const Indices& labels, const Gaussians& starts,
                        const Matrix& guide, const VariationalOptions& options) {
  const Groups<> clusters = members_of(labels, std::ssize(starts));
  Refitted out{starts, Vector::Zero(clusters.size())};
  for_each_group(clusters, [&](Index c) {
    const Observed members(Matrix(x(Eigen::all, clusters[c])));
    VariationalFit fit(members, starts[c], guide, options);
    iterate(options.stop, [&](Index iteration) {
      const double before = std::exchange(out.evidence[c], fit.step());
      const double gain = std::abs(out.evidence[c] - before) / fit.entries();
      return Step{-out.evidence[c], iteration == 0 ? kInfinity : gain};
    });
    out.gaussians[c] = fit.gaussian();
  });
  return out;
}

}  // namespace subspan
