#include "representation/elastic_net.hpp"

// Each round screens all atoms against the residual, and solves the problem exactly on the atoms in
// use and the best of the others (You, Li, Robinson and Vidal).
namespace subspan {
namespace {

constexpr Index kFewestCandidates = 32;
// Atoms this close to violating optimality often do so after the next solve.
constexpr double kNearViolation = 0.75;
// A rough screen still ranks the atoms well if its error is within this share of the threshold.
constexpr double kRoughest = 0.1;

struct Problem {
  Fit* fit;
  double threshold = 0;
  History history;
};

struct Candidates {
  std::vector<int> atoms;
  double unseen;  // Bounds the correlations of all other unused atoms.
};

// The screened atoms that are not in use, if any has a correlation above `allowed`. Otherwise
// only those whose correlations the screen's roughness leaves in doubt.
Candidates new_candidates(Fit& fit, double allowed) {
  std::vector<int> all, doubtful;
  bool is_violated = false;
  for (const Entry& entry : fit.candidates.finish()) {
    if (std::ranges::find(fit.atoms, entry.index) != fit.atoms.end()) continue;
    all.push_back(entry.index);
    if (std::abs(entry.value) + fit.roughness > allowed) doubtful.push_back(entry.index);
    is_violated = is_violated || std::abs(entry.value) > allowed;
  }
  const double dropped = fit.candidates.floor() + fit.roughness;
  return is_violated ? Candidates{all, dropped} : Candidates{doubtful, std::max(dropped, allowed)};
}

// A doubt that a rough screen has left is settled by an exact one.
bool needs_exact_screen(Fit& fit, bool is_in_doubt) {
  if (!is_in_doubt || fit.roughness == 0) return false;
  fit.accepts_rough = false;
  return true;
}

// Solves on the working set. False if the fit is now known to be optimal.
bool improve(const Dictionary& dictionary, const ElasticNetOptions& options, Problem& problem,
             Scratch& scratch) {
  Fit& fit = *problem.fit;
  const bool is_first = problem.history.objective.empty();
  const double allowed = problem.threshold * (1 + options.stop.tolerance);
  const auto [entering, unseen] = new_candidates(fit, is_first ? -1 : allowed);
  if (!is_first && entering.empty()) return needs_exact_screen(fit, unseen > allowed);
  std::vector<int> working = fit.atoms;
  working.insert(working.end(), entering.begin(), entering.end());
  if (working.empty() && options.affine) working.push_back(fit.sample == 0 ? 1 : 0);

  const Index size = std::ssize(working);
  working.push_back(fit.sample);
  dictionary.inner(working, working, scratch.gram, scratch);
  auto h = scratch.gram.topLeftCorner(size, size);
  const auto b = scratch.gram.col(size).head(size);
  if (is_first) {
    const double coherence = b.lpNorm<Eigen::Infinity>();
    if (needs_exact_screen(fit, options.relative && unseen > coherence)) return true;
    problem.threshold = options.threshold * (options.relative ? coherence : 1);
    if (problem.threshold == 0) return false;
  }
  Vector c = Vector::Zero(size);
  std::ranges::copy(fit.weights, c.data());
  if (options.affine) {
    // A constant feature changes nothing where 1ᵀc = 1, and keeps H regular for atoms that are
    // affinely but not linearly independent.
    scratch.gram.array() += std::max(scratch.gram.diagonal().maxCoeff(), problem.threshold);
    Index nearest = 0;
    (h.diagonal() - 2 * b).minCoeff(&nearest);
    if (is_first) c[nearest] = 1;
  }
  const Vector start = is_first ? Vector::Zero(size) : c;
  const double old_offset = fit.offset;
  h.diagonal().array() += options.ridge * problem.threshold;
  const bool moved = size > 0 && scratch.solver.solve({h, b, problem.threshold, options.affine}, c);

  fit.atoms.clear();
  fit.weights.clear();
  fit.offset = options.affine ? scratch.solver.multiplier() : 0;
  for (Index k = 0; k < size; ++k) {
    if (c[k] == 0) continue;
    fit.atoms.push_back(working[k]);
    fit.weights.push_back(c[k]);
  }
  // At the optimum, Hc = b − τ sign(c) − ν on the support, which gives cᵀHc without a product.
  const double quadratic = scratch.gram(size, size) - b.dot(c) - fit.offset;
  problem.history.objective.push_back((quadratic / problem.threshold + c.lpNorm<1>()) / 2);
  if (is_first && options.affine) return true;

  // The atoms outside the working set had correlations below the screen's floor, and those moved
  // by at most the atom's length times the residual's move. That often saves the last screen.
  const Vector move = c - start;
  const double shift = dictionary.longest_atom * std::sqrt(std::max(move.dot(h * move), 0.0));
  const double bound = unseen + (moved ? shift + std::abs(fit.offset - old_offset) : 0);
  if (bound <= problem.threshold * (1 + options.stop.tolerance)) return false;
  if (!is_first && fit.roughness > kRoughest * problem.threshold) fit.accepts_rough = false;
  return moved || needs_exact_screen(fit, true);
}

}  // namespace

Workload elastic_net_workload(Index fits, double cache_bytes) { return {fits, 5, 25, cache_bytes}; }

History solve_elastic_net(const Dictionary& dictionary, const ElasticNetOptions& options,
                          std::span<Fit> fits, Scratch& scratch) {
  std::vector<Problem> problems;
  for (Fit& fit : fits) {
    fit.accepts_rough = true;
    problems.push_back({&fit, 0, {{}, false}});
  }
  std::vector<Fit*> open;
  for (Index round = 0; round < options.stop.max_iterations; ++round) {
    open.clear();
    for (Problem& problem : problems) {
      if (problem.history.converged) continue;
      Fit& fit = *open.emplace_back(problem.fit);
      const Index used = std::ssize(fit.atoms);
      fit.candidates.reset(
          {used + std::max(used, kFewestCandidates), true, kNearViolation * problem.threshold},
          fit.sample);
    }
    if (open.empty()) break;
    dictionary.screen(open, scratch);
    for (Problem& problem : problems) {
      if (problem.history.converged) continue;
      problem.history.converged = !improve(dictionary, options, problem, scratch);
      poll();
    }
  }
  History history;
  for (const Problem& problem : problems) {
    problem.fit->accepts_rough = false;
    history += problem.history;
  }
  return history;
}

Solution<Sparse> elastic_net(const Dictionary& dictionary, Range samples,
                             const ElasticNetOptions& options) {
  return fit_samples(dictionary, samples, [&](std::span<Fit> fits, Scratch& scratch) {
    return solve_elastic_net(dictionary, options, fits, scratch);
  });
}

}  // namespace subspan
