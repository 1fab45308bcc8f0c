// The block of SSC's ADMM that projects (C, E) on the set YC + E = Y.
#pragma once

#include "linalg/kernels.hpp"
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "optimise/proximal.hpp"
#include "optimise/support.hpp"

namespace subspan {

template <class T>
class SscProjection {
 public:
  explicit SscProjection(const Matrix& y) : d_(y.rows()), n_(y.cols()) {
    padded_.setZero(16 * block_count(d_, 16), n_);
    padded_.topRows(d_) = y.cast<T>();
    const Cholesky factor(smaller_gram(y), 1);
    if (has_few_rows()) {  // M = (YYᵀ + I)⁻¹, and the step is [YᵀM; M] (Y − YC − E).
      step_.resize(d_, n_ + d_);
      step_ << factor.solve(y).cast<T>(), factor.inverse().cast<T>();
    } else {  // P = (YᵀY + I)⁻¹, and the new C is [P, PYᵀ] [C; Y − E].
      step_.resize(n_, n_ + d_);
      step_ << factor.inverse().cast<T>(), factor.solve(y.transpose()).cast<T>();
    }
  }

  bool has_few_rows() const { return d_ < n_; }  // Fewer than samples.
  auto y() const { return padded_.topRows(d_); }
  const MatrixOf<T>& padded_y() const { return padded_; }  // With rows that fill whole registers.
  const MatrixOf<T>& transposed_step() const { return step_; }  // With few rows.

  // `point` is [C; E] for the samples from `first` on. With few rows, `work` holds YC, before and
  // after.
  void operator()(Index first, MatrixOf<T>& point, MatrixOf<T>& work) const {
    const auto targets = y().middleCols(first, point.cols());
    auto c = point.topRows(n_), e = point.bottomRows(d_);
    if (has_few_rows()) {
      work = targets - e - work;
      multiply<T>(step_.transpose(), work, point, 1, 1);
      work = targets - e;
    } else {
      e = targets - e;
      work.resize(n_, point.cols());
      multiply<T>(step_, point, work);
      c = work;
      e = targets;
      multiply<T>(y(), work, e, -1, 1);
    }
  }

 private:
  Index d_, n_;
  MatrixOf<T> padded_, step_;
};

// Y times the C parts of ADMM's matrices, if Y has few rows. The projection gives that of x, and z
// is sparse, so those of state = z + u and point = z − u need no dense product. An error in them is
// multiplied by 1 − kRelaxation in each iteration, so rounding does not build up.
template <class T>
class Images {
 public:
  Images(const SscProjection<T>& projection, Index count)
      : point(MatrixOf<T>::Zero(projection.y().rows(), count)),
        state_(point),
        z_(MatrixOf<T>::Zero(projection.padded_y().rows(), count)),
        y_(projection.padded_y()) {}

  // Follows the step of column j's state, when `point` holds Y x.
  void relax(Index j) { state_.col(j) += T(kRelaxation) * (point.col(j) - z(j)); }

  // Takes z from a new state, whose entry i belongs to atom(i), or to none if that is negative.
  template <class Atom>
  void shrink(Index j, const EntryProx<T>& prox, const T* state, Index length, Atom atom) {
    find_support(state, length, prox.cap, support_);
    weights_.clear();
    for (int& i : support_) {
      weights_.push_back(atom(i) < 0 ? 0 : prox(state[i]));
      i = std::max(atom(i), 0);
    }
    combine_columns(y_.data(), y_.rows(), y_.rows(), support_.data(), weights_.data(),
                    std::ssize(support_), T(0), z_.col(j).data());
    point.col(j) = 2 * z(j) - state_.col(j);
  }

  void rescale(double factor) { rescale_split(factor, point.data(), state_.data(), point.size()); }

  MatrixOf<T> point;

 private:
  auto z(Index j) const { return z_.col(j).head(point.rows()); }

  MatrixOf<T> state_, z_;
  const MatrixOf<T>& y_;
  std::vector<int> support_;
  std::vector<T> weights_;
};

}  // namespace subspan
