#include "mixture/turns.hpp"

#include "mixture/gaps.hpp"
#include "mixture/moments.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

// Drops the Gaussians that have no sample, and returns the others' counts.
Vector drop_unused(ObservedMixture& mixture) {
  Vector counts = Vector::Zero(std::ssize(mixture.gaussians));
  for (const int label : mixture.labels) ++counts[label];
  Indices numbers(counts.size());
  int kept = 0;
  for (Index c = 0; c < counts.size(); ++c) {
    if (counts[c] == 0) continue;
    std::swap(mixture.gaussians[kept], mixture.gaussians[c]);
    counts[kept] = counts[c];
    numbers[c] = kept++;
  }
  mixture.gaussians.resize(kept);
  for (int& label : mixture.labels) label = numbers[label];
  return counts.head(kept);
}

}  // namespace

Indices likeliest(const View& x, const Gaussians& gaussians, const Vector& counts) {
  Indices labels = Indices::Zero(x.cols());
  if (gaussians.size() == 1) return labels;
  const Matrix scores = observed_log_densities(x, gaussians);
  const Vector priors = counts.array().log();
  parallel_for(x.cols(), grain(scores.rows()),
               [&](Index i) { (scores.col(i) + priors).maxCoeff(&labels[i]); });
  return labels;
}

ObservedMixture cluster_and_complete(const View& x, const View& filled, Indices labels,
                                     const Matrix& guide, const TurnOptions& options) {
  ObservedMixture mixture{fit_gaussians(filled, labels, labels.maxCoeff() + 1, options.rank),
                          std::move(labels), 0};
  Vector counts = drop_unused(mixture);
  // Turns end once no more than one sample in 200 moves.
  iterate({options.turns, 0.005}, [&](Index) {
    Refitted found = refit_observed(x, mixture.labels, mixture.gaussians, guide, options.fit);
    mixture.gaussians = std::move(found.gaussians);
    mixture.evidence =
        found.evidence.sum() + counts.dot((counts / counts.sum()).array().log().matrix());
    const Indices next = likeliest(x, mixture.gaussians, counts);
    const double moved = double((next.array() != mixture.labels.array()).count());
    mixture.labels = next;
    counts = drop_unused(mixture);
    return Step{-mixture.evidence, moved / double(x.cols())};
  });
  return mixture;
}

}  // namespace subspan
