#include "optimise/active_set.hpp"

#include <cmath>

#include "linalg/kernels.hpp"
#include "optimise/support.hpp"

namespace subspan {
namespace {

// Turns Hc into the violations |b − Hc − multiplier| of the free coordinates; returns the largest.
double violations(const double* b, const double* is_free, double multiplier, Index length,
                  double* hc) {
  return vectorised([=](auto) SUBSPAN_INLINE {
    return largest_of(length, [=](Index i) SUBSPAN_INLINE {
      return std::abs(hc[i] = is_free[i] * (b[i] - hc[i] - multiplier));
    });
  });
}

}  // namespace

void ActiveSet::add(const SmallLasso& problem, int coordinate, double value, double sign) {
  for (Index k = 0; k < factor_.size(); ++k) target_[k] = problem.h(active_[k], coordinate);
  factor_.append(target_.data(), problem.h(coordinate, coordinate));
  active_.push_back(coordinate);
  values_.push_back(value);
  signs_.push_back(sign);
  is_free_[coordinate] = 0;
}

// The minimum over the active coordinates with their signs fixed: H z = b − threshold s − ν 1.
void ActiveSet::find_target(const SmallLasso& problem) {
  const Index size = factor_.size();
  for (Index k = 0; k < size; ++k) {
    target_[k] = problem.b[active_[k]] - problem.threshold * signs_[k];
  }
  factor_.solve_lower(target_.data());
  if (problem.affine) {
    auto ones = ones_.head(size).setOnes();
    factor_.solve_lower(ones_.data());
    multiplier_ = (ones.dot(target_.head(size)) - 1) / ones.squaredNorm();
    target_.head(size) -= multiplier_ * ones;
  }
  factor_.solve_upper(target_.data());
}

void ActiveSet::descend(const SmallLasso& problem) {
  while (true) {
    find_target(problem);
    double length = 1;
    Index blocking = -1;
    for (Index k = 0; k < factor_.size(); ++k) {
      if (target_[k] * signs_[k] >= 0) continue;
      const double reach = values_[k] / (values_[k] - target_[k]);
      if (reach <= length) length = reach, blocking = k;
    }
    for (Index k = 0; k < factor_.size(); ++k) values_[k] += length * (target_[k] - values_[k]);
    if (blocking < 0) return;
    // One that leaves without having moved was let in by rounding, and stays out.
    is_free_[active_[blocking]] = length > 0;
    factor_.remove(blocking);
    active_.erase(active_.begin() + blocking);
    values_.erase(values_.begin() + blocking);
    signs_.erase(signs_.begin() + blocking);
  }
}

bool ActiveSet::solve(const SmallLasso& problem, Vector& c) {
  const Index size = c.size();
  factor_.reset(size);
  active_.clear();
  values_.clear();
  signs_.clear();
  for (Vector* work : {&target_, &ones_, &gradient_}) work->resize(size);
  is_free_ = (problem.h.diagonal().array() > 0).cast<double>();
  multiplier_ = 0;
  for (int i = 0; i < size; ++i) {
    if (c[i] != 0) add(problem, i, c[i], std::copysign(1.0, c[i]));
  }
  descend(problem);

  const double allowed = problem.threshold * (1 + 1e-9) + 1e-14 * problem.b.cwiseAbs().maxCoeff();
  bool moved = false;
  for (Index step = 0; step < 20 * size; ++step) {
    combine_columns(problem.h.data(), problem.h.outerStride(), size, active_.data(), values_.data(),
                    factor_.size(), 0.0, gradient_.data());
    const double worst =
        violations(problem.b.data(), is_free_.data(), multiplier_, size, gradient_.data());
    if (!(worst > allowed)) break;
    int entering = 0;
    while (std::abs(gradient_[entering]) < worst) ++entering;
    add(problem, entering, 0, std::copysign(1.0, gradient_[entering]));
    descend(problem);
    moved = moved || (!active_.empty() && active_.back() == entering);
    if (size > 256) poll();
  }
  c.setZero();
  for (Index k = 0; k < factor_.size(); ++k) c[active_[k]] = values_[k];
  return moved;
}

}  // namespace subspan
