#include "mixture/flat_search.hpp"

#include <algorithm>

#include "linalg/groups.hpp"
#include "linalg/random.hpp"

namespace subspan {
namespace {

constexpr Index kSteps = 30, kStepsAfterMerge = 2, kMostRounds = 40;
// A seed has this many samples for each of a Gaussian's d + 1 moments along one feature.
constexpr Index kSeedSize = 3;
constexpr double kLeastGain = 0.01;

Matrix indicators(const Indices& labels) {
  Matrix weights = Matrix::Zero(labels.size(), labels.maxCoeff() + 1);
  for (Index i = 0; i < labels.size(); ++i) weights(i, labels[i]) = 1;
  return weights;
}

class Search {
 public:
  Search(const FlatModel& model, const FlatOptions& options)
      : model_(model), options_(options), random_(options.seed, 0) {}

  Memberships round(const Memberships& from) {
    Memberships now = model_.refine(with_seeds(from.weights), kSteps);
    while (now.count() > options_.fewest) {
      const Pair pair = cheapest_pair(now.weights);
      if (now.count() <= options_.most && pair.loss > options_.limits.bend) break;
      now.weights.col(pair.first) += now.weights.col(pair.second);
      now.weights.col(pair.second).setZero();
      now = model_.refine(std::move(now.weights), kStepsAfterMerge);
    }
    return model_.refine(std::move(now.weights), kSteps);
  }

  std::vector<bool> are_clear(const Matrix& weights) const {
    std::vector<bool> flags;
    const FlatShape& limits = options_.limits;
    for (const FlatShape& shape : model_.shapes(weights)) {
      flags.push_back(shape.gap >= limits.gap && shape.thickness <= limits.thickness &&
                      shape.bend <= limits.bend);
    }
    return flags;
  }

 private:
  struct Pair {
    Index first = 0, second = 1;
    double loss = 1e300;  // In log density, for each of their samples.
  };

  Pair cheapest_pair(const Matrix& weights) const {
    const Matrix sums = model_.moments(weights);
    const Vector counts = sums.rightCols(1);
    Vector costs(sums.rows());
    for (Index c = 0; c < sums.rows(); ++c) costs[c] = model_.cost(sums.row(c));
    Pair best;
    double least = 1e300;
    for (Index b = 1; b < sums.rows(); ++b) {
      for (Index a = 0; a < b; ++a) {
        const double total = model_.cost(sums.row(a) + sums.row(b)) - costs[a] - costs[b];
        if (total >= least) continue;
        least = total;
        best = {a, b, total / (counts[a] + counts[b])};
      }
    }
    return best;
  }

  // The clear flats stay, and the others make way. A seed's centre is drawn by how little of its
  // weight those flats hold.
  Matrix with_seeds(const Matrix& weights) {
    const auto points = model_.points();
    const Index n = points.rows(), size = std::min(kSeedSize * (points.cols() + 1), n);
    const Index count = std::clamp(n / size, options_.fewest + 1, 2 * options_.most + 1);
    Matrix out = Matrix::Zero(n, count);
    Index used = 0;
    const std::vector<bool> is_clear = are_clear(weights);
    for (Index c = 0; c < weights.cols() && used + 1 < count; ++c) {
      if (is_clear[c]) out.col(used++) = weights.col(c);
    }
    const Vector free = (1 - out.rowwise().sum().array()).max(0.0) + 0.05;
    Vector ends(n);
    std::partial_sum(free.begin(), free.end(), ends.begin());
    std::vector<int> nearest = first_indices(n);
    for (; used < count; ++used) {
      const Index centre =
          std::lower_bound(ends.begin(), ends.end(), random_.uniform() * ends[n - 1]) -
          ends.begin();
      const Vector distances =
          (points.rowwise() - points.row(centre)).rowwise().squaredNorm().cwiseQuotient(free);
      std::nth_element(
          nearest.begin(), nearest.begin() + size - 1, nearest.end(),
          [&](int a, int b) { return std::pair(distances[a], a) < std::pair(distances[b], b); });
      for (Index j = 0; j < size; ++j) out(nearest[j], used) = 1;
    }
    return out;
  }

  const FlatModel& model_;
  const FlatOptions& options_;
  Random random_;
};

}  // namespace

FoundFlats find_flats(const View& x, const FlatOptions& options) {
  const FlatModel model(x);
  Search search(model, options);
  const Memberships none{Matrix(x.cols(), 0)};
  Memberships best = none, now = none;
  FoundFlats out{{}, Indices::Constant(x.cols(), -1), best.evidence, 0, false};
  if (model.points().cols() == 0) return out;

  for (Index round = 0, idle = 0; idle < options.patience && round < kMostRounds; ++round) {
    // What a round keeps of the last can trap it, so every other idle round starts afresh.
    now = search.round(idle % 2 ? none : now);
    const Index clear = std::ranges::count(search.are_clear(now.weights), true);
    const double gain = now.count() >= options.fewest ? now.evidence - best.evidence : 0;
    if (gain > 0) {
      best = now;
      out.is_clear = clear == now.count();
    }
    // Most data has no flats, so a round that finds none counts twice.
    idle = gain >= kLeastGain && 2 * clear >= now.count() ? 0 : idle + 1 + (clear == 0);
  }
  if (best.count() == 0) return out;
  out.flats = model.flats(best.weights);
  out.evidence = best.evidence;
  const double k = double(best.count()), heaviest = best.weights.rowwise().maxCoeff().mean();
  out.certainty = std::max(k * heaviest - 1, 0.0) / std::max(k - 1, 1.0);
  for (Index i = 0; i < x.cols(); ++i) {
    if (Index label; best.weights.row(i).maxCoeff(&label) > 0) out.labels[i] = int(label);
  }
  return out;
}

std::vector<Flat> fit_flats(const View& x, const Indices& labels) {
  return FlatModel(x).flats(indicators(labels));
}

double flat_evidence(const View& x, const Indices& labels) {
  return FlatModel(x).refine(indicators(labels), kSteps).evidence;
}

}  // namespace subspan
