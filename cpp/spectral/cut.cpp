#include "spectral/cut.hpp"

#include "runtime/parallel.hpp"
#include "spectral/search.hpp"

namespace subspan {
namespace {

// The starts share the coarsening of any level with more nodes than these. Groups that small seldom
// span two clusters, so the effort goes where the choices are.
constexpr Index kSharedAbove = 20000;
constexpr Index kSharedAbovePerCluster = 24;
constexpr int kStartsAtOnce = 64;
constexpr double kLowToll = 1.0 / 16;
// Cuts as weak as this arise by chance along curves, so their ratios mean nothing.
constexpr double kChanceCut = 0.005;

// Independent starts, combined in pairs until one is left.
Partition tournament(const Level& level, Search& search, int starts) {
  if (starts > kStartsAtOnce) {
    Partition first = tournament(level, search, starts / 2);
    Partition second = tournament(level, search, starts - starts / 2);
    return search.combine(level, std::move(first), std::move(second));
  }
  std::vector<Search> searches;
  for (int i = 0; i < starts; ++i) searches.push_back(search.fork());
  std::vector<Partition> found(starts);
  parallel_tasks(starts, [&](Index i, int) { found[i] = searches[i].start(level); });
  if (starts == 1) search.cycle(level, found[0], Labels(found[0].labels));
  for (int left = starts; left > 1; left -= left / 2) {
    parallel_tasks(left / 2, [&](Index i, int) {
      found[i] = searches[i].combine(level, std::move(found[i]), std::move(found[left - 1 - i]));
    });
  }
  return std::move(found[0]);
}

// The toll would rather halve a large cluster than part two small ones, however cleanly they part.
// So a far lower one is tried, and stays if it halves Σ cut / mass. On real classes of similar
// sizes, it seldom saves more than a third.
void try_low_toll(const Level& level, Search& search, Partition& partition) {
  const auto cut_of = [](const Partition& p) {
    return TolledCut{0}.cost(p) + kChanceCut * p.count();
  };
  if (cut_of(partition) <= 2 * kChanceCut * partition.count()) return;
  Search lenient = search.fork();
  lenient.scale_toll(kLowToll);
  Partition unequal = partition;
  lenient.cycle(level, unequal, partition.labels);
  if (2 * cut_of(unequal) >= cut_of(partition)) return;
  search = lenient;
  partition = std::move(unequal);
}

bool is_large(const Level& level, int clusters) {
  return level.size() > std::max(kSharedAbove, kSharedAbovePerCluster * clusters);
}

Partition solve(const Level& level, Search& search, int clusters, int starts) {
  if (const auto coarse = is_large(level, clusters) ? search.coarsen(level) : std::nullopt) {
    const Partition partition = solve(coarse->level, search, clusters, starts);
    return search.lift(level, coarse->groups, partition);
  }
  Partition partition = tournament(level, search, starts);
  try_low_toll(level, search, partition);
  return partition;
}

}  // namespace

Cut lowest_cut(const Level& level, const CutOptions& options) {
  const int clusters = std::min(options.clusters, level.size());
  if (clusters <= 1) return {Labels(level.size()), options.toll, options.toll};
  Search search({options.toll / clusters}, clusters, Random(options.seed, 0));
  Partition best = solve(level, search, clusters, std::max(options.effort, 1));
  // The shared groups were formed blindly. These follow the boundaries that have been found.
  if (is_large(level, clusters)) search.cycle(level, best, Labels(best.labels));
  search.settle(level, best);
  const double cost = search.objective().cost(best);
  return {std::move(best.labels), cost, search.objective().toll * clusters};
}

}  // namespace subspan
