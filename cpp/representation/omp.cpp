#include "representation/omp.hpp"

#include "linalg/growing_cholesky.hpp"
#include "representation/omp_search.hpp"

namespace subspan {
namespace {

// An exact step compares a few candidates in float64, in case rounding swapped the first places.
constexpr Index kExactCandidates = 2;
constexpr Index kShortlist = 192;

class Pursuit {
 public:
  Pursuit(Fit& fit, Index atoms) : fit(fit), atoms_(atoms) { factor_.reset(atoms); }

  // Takes up to `steps` steps among the screened candidates.
  void advance(const Dictionary& dictionary, Index steps, double tolerance, Scratch& scratch) {
    pool_.clear();
    for (const Entry& entry : fit.candidates.finish()) pool_.push_back(entry.index);
    std::ranges::sort(pool_);
    if (pool_.empty()) return void(is_done = true);
    // Column 0 holds the pool's products with the sample, and column k + 1 those with atom k.
    std::vector<int> columns{fit.sample};
    columns.insert(columns.end(), fit.atoms.begin(), fit.atoms.end());
    dictionary.inner(pool_, columns, products_, scratch);
    for (Index step = 0; step < steps && !is_done; ++step) {
      if (step > 0) {
        dictionary.inner(pool_, {&fit.atoms.back(), 1}, column_, scratch);
        products_.conservativeResize(Eigen::NoChange, products_.cols() + 1);
        products_.rightCols(1) = column_;
      }
      if (!take_best()) return void(is_done = step == 0);
      is_done = squared_residual_ <= tolerance * tolerance || factor_.size() == atoms_;
    }
  }

  Fit& fit;
  History history;
  bool is_done = false;

 private:
  bool take_best() {
    const Index used = factor_.size();
    const Eigen::Map<const Vector> weights(fit.weights.data(), used);
    Index best = 0;
    const double correlation = (products_.col(0) - products_.rightCols(used).lazyProduct(weights))
                                   .cwiseAbs()
                                   .maxCoeff(&best);
    if (correlation <= 1e-10) return false;
    Vector entries = products_.row(best).tail(used);
    const double pivot = factor_.append(entries.data(), 1);
    if (pivot <= GrowingCholesky::kSmallestPivot) {  // The atom lies in the span of the others.
      factor_.remove(used);
      return false;
    }
    // y = L⁻¹Aᵀx gains one entry, whose square is what the residual loses.
    const double known = entries.dot(Eigen::Map<const Vector>(projection_.data(), used));
    const double gain = projection_.emplace_back((products_(best, 0) - known) / std::sqrt(pivot));
    squared_residual_ = std::max(squared_residual_ - gain * gain, 0.0);
    history.objective.push_back(squared_residual_);
    fit.atoms.push_back(pool_[best]);
    fit.weights = projection_;
    factor_.solve_upper(fit.weights.data());
    return true;
  }

  Index atoms_;
  GrowingCholesky factor_;
  std::vector<int> pool_;
  std::vector<double> projection_;
  Matrix products_, column_;
  double squared_residual_ = 1;
};

Workload workload(Index fits, const OmpOptions& options, double cache_bytes) {
  // A Gram matrix's columns stay in cache from step to step, so few count for each screen.
  const double atoms = double(options.atoms);
  return {fits, options.approximate ? std::sqrt(2 * atoms) : atoms, 1 + atoms / 4, cache_bytes};
}

Solution<Sparse> pursue(const Dictionary& dictionary, Range samples, const OmpOptions& options,
                        bool shortlist) {
  return fit_samples(dictionary, samples, [&](std::span<Fit> fits, Scratch& scratch) {
    std::vector<Pursuit> pursuits;
    for (Fit& fit : fits) pursuits.emplace_back(fit, options.atoms);
    std::vector<Fit*> open;
    for (Index screen = 1;; ++screen) {
      const Index steps = shortlist ? screen : 1;
      open.clear();
      for (Pursuit& pursuit : pursuits) {
        if (pursuit.is_done) continue;
        pursuit.fit.candidates.reset({steps > 1 ? kShortlist : kExactCandidates},
                                     pursuit.fit.sample);
        open.push_back(&pursuit.fit);
      }
      if (open.empty()) break;
      dictionary.screen(open, scratch);
      for (Pursuit& pursuit : pursuits) {
        if (!pursuit.is_done) pursuit.advance(dictionary, steps, options.tolerance, scratch);
      }
      poll();
    }
    History history;
    for (const Pursuit& pursuit : pursuits) history += pursuit.history;
    return history;
  });
}

}  // namespace

Solution<Sparse> omp(const AnyView& x, Range samples, const OmpOptions& options,
                     double cache_bytes) {
  if (options.approximate && suits_search(x)) {
    return pursue(*searched_dictionary(x), samples, options, false);
  }
  return pursue(*make_dictionary(x, workload(samples.size, options, cache_bytes)), samples, options,
                options.approximate);
}

}  // namespace subspan
