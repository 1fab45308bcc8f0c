#include "representation/l0_ssc.hpp"

#include "representation/elastic_net.hpp"

namespace subspan {
namespace {

// A step zeroes what stays below √(2 λ step). An unused atom passes that only if its correlation
// with the residual exceeds √(λ / (2 step)), and no correlation exceeds the residual's length. So
// under the usual settings the dictionary is never screened, and a step costs next to nothing.
class Thresholding {
 public:
  Thresholding(const Dictionary& dictionary, const L0Options& options, Fit& fit, Scratch& scratch)
      : dictionary_(dictionary),
        lambda_(options.lambda),
        step_(options.step),
        fit_(fit),
        scratch_(scratch) {
    load();
  }

  Step operator()(Index) {
    const double entry = std::sqrt(lambda_ / (2 * step_));
    if (squared_residual(weights()) > entry * entry) admit(entry);
    const Index size = std::ssize(fit_.atoms);
    const double before = objective(weights());
    const Vector pull = gram_.col(size).head(size) - times_gram(weights());
    for (int attempt = 0; attempt < 60; ++attempt, step_ /= 2) {
      Vector next = weights() + 2 * step_ * pull;
      next = (next.array().square() > 2 * lambda_ * step_).select(next, 0);
      if (const double after = objective(next); after <= before + 1e-14) {
        weights() = next;
        return {after, before - after};
      }
    }
    return {before, 0};
  }

 private:
  Eigen::Map<Vector> weights() { return {fit_.weights.data(), std::ssize(fit_.weights)}; }

  // Most weights become zero, and their columns are skipped.
  Vector times_gram(const Eigen::Ref<const Vector>& c) const {
    std::vector<int>& used = scratch_.indices;
    used.clear();
    Vector values(c.size()), out(c.size());
    for (int k = 0; k < c.size(); ++k) {
      if (c[k] == 0) continue;
      values[std::ssize(used)] = c[k];
      used.push_back(k);
    }
    combine_columns(gram_.data(), gram_.rows(), c.size(), used.data(), values.data(),
                    std::ssize(used), 0.0, out.data());
    return out;
  }

  double squared_residual(const Eigen::Ref<const Vector>& c) const {
    const Index size = c.size();
    return gram_(size, size) + c.dot(times_gram(c) - 2 * gram_.col(size).head(size));
  }

  double objective(const Eigen::Ref<const Vector>& c) const {
    return squared_residual(c) + lambda_ * double((c.array() != 0).count());
  }

  void load() {
    std::vector<int> atoms = fit_.atoms;
    atoms.push_back(fit_.sample);
    dictionary_.inner(atoms, atoms, gram_, scratch_);
  }

  void admit(double correlation) {
    Fit* const fit = &fit_;
    fit_.candidates.reset({dictionary_.size(), true, correlation * (1 - 1e-5)}, fit_.sample);
    dictionary_.screen({&fit, 1}, scratch_);
    const std::size_t known = fit_.atoms.size();
    for (const Entry& entry : fit_.candidates.finish()) {
      if (std::ranges::find(fit_.atoms, entry.index) == fit_.atoms.end())
        fit_.atoms.push_back(entry.index);
    }
    fit_.weights.resize(fit_.atoms.size());
    if (fit_.atoms.size() > known) load();
  }

  const Dictionary& dictionary_;
  double lambda_, step_;
  Fit& fit_;
  Scratch& scratch_;
  Matrix gram_;
};

}  // namespace

Solution<Sparse> l0_ssc(const Dictionary& dictionary, Range samples, const L0Options& options) {
  const ElasticNetOptions start{.threshold = options.start_lambda / 2, .stop = {1000, 1e-4}};
  return fit_samples(dictionary, samples, [&](std::span<Fit> fits, Scratch& scratch) {
    solve_elastic_net(dictionary, start, fits, scratch);
    History history;
    for (Fit& fit : fits) {
      history += iterate(options.stop, Thresholding(dictionary, options, fit, scratch));
    }
    return history;
  });
}

}  // namespace subspan
