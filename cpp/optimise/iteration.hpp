// The loop that every iterative solver runs, and ADMM's penalty rule.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/runtime.hpp"

namespace subspan {

struct StopRule {
  Index max_iterations;
  double tolerance;
};

struct History {
  std::vector<double> objective;  // After each iteration.
  bool converged = true;

  // Adds an independent subproblem. The one that stopped earlier keeps its last value.
  History& operator+=(const History& other) {
    converged = converged && other.converged;
    if (other.objective.empty()) return *this;
    const double last = objective.empty() ? 0 : objective.back();
    objective.resize(std::max(objective.size(), other.objective.size()), last);
    for (std::size_t i = 0; i < objective.size(); ++i) {
      objective[i] += other.objective[std::min(i, other.objective.size() - 1)];
    }
    return *this;
  }
};

template <class Coefficients>
struct Solution {
  Coefficients c;
  History history;
};

struct Step {
  double objective;
  double error;  // What the tolerance bounds.
};

// Calls step(iteration) until its error is within the tolerance.
template <class StepFunction>
History iterate(const StopRule& stop, StepFunction&& step) {
  History history{{}, false};
  Progress progress(stop.max_iterations);
  for (Index iteration = 0; iteration < stop.max_iterations && !history.converged; ++iteration) {
    const Step result = step(iteration);
    history.objective.push_back(result.objective);
    history.converged = result.error <= stop.tolerance;
    progress.advance();
  }
  return history;
}

// The squared norms behind ADMM's stopping test, for a constraint x = z with scaled multiplier u.
struct Residuals {
  double gap = 0;         // ‖x − z‖²
  double change = 0;      // ‖z − previous z‖²
  double size = 0;        // ‖z‖²
  double multiplier = 0;  // ‖u‖²

  Residuals& operator+=(const Residuals& other) {
    gap += other.gap;
    change += other.change;
    size += other.size;
    multiplier += other.multiplier;
    return *this;
  }
  // The floors let a solution or a multiplier of zero converge.
  double primal() const { return std::sqrt(gap / std::max(size, 1e-4 * multiplier + 1e-300)); }
  double dual() const { return std::sqrt(change / std::max(multiplier, 1e-8 * size + 1e-300)); }
  double error() const { return std::max(primal(), dual()); }
};

// Over-relaxation, which saves about a third of ADMM's iterations.
inline constexpr double kRelaxation = 1.6;

// Keeps the two residuals of ADMM within a factor of each other. It waits longer after each
// reversal, so the penalty settles and the convergence proof holds.
class PenaltyBalance {
 public:
  explicit PenaltyBalance(double band) : band_(band) {}

  // What to multiply the penalty by, and to divide the scaled multipliers by.
  double factor(double primal, double dual) {
    if (++waited_ < patience_) return 1;
    const double factor = primal > band_ * dual ? 2 : dual > band_ * primal ? 0.5 : 1;
    if (factor == 1 || std::abs(std::log2(total_ * factor)) > 30) return 1;
    if (factor * last_ == 1) patience_ *= 2;
    waited_ = 0;
    total_ *= factor;
    return last_ = factor;
  }

 private:
  double band_, last_ = 0, total_ = 1;
  Index patience_ = 1, waited_ = 0;
};

}  // namespace subspan
