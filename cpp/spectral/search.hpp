// The steps of a multilevel search for a low tolled cut. On a coarse level, one move carries a
// whole region, and the finer levels then settle the boundaries.
#pragma once

#include <optional>

#include "spectral/moves.hpp"

namespace subspan {

struct Coarsening {
  Level level;
  Labels groups;  // The coarse node of each fine one.
};

// Every level that it is given has at least `clusters` nodes.
class Search {
 public:
  Search(const TolledCut& objective, int clusters, Random random)
      : objective_(objective), clusters_(clusters), random_(random) {}

  // The same search, with random numbers of its own.
  Search fork() { return {objective_, clusters_, Random(random_seed(), 0)}; }

  const TolledCut& objective() const { return objective_; }
  void scale_toll(double factor) { objective_.toll *= factor; }

  // Joins nodes into small groups, none of which spans two `cells` if there are any. It gives
  // nothing if the level is coarse already, or would hardly shrink.
  std::optional<Coarsening> coarsen(const Level& level, const Labels& cells = {});

  // A coarse level's clusters on the finer one, improved by moves there.
  Partition lift(const Level& level, const Labels& groups, const Partition& coarse) const;

  // Clusters from nothing: coarsens, merges greedily, and lifts.
  Partition start(const Level& level);

  // Improves the clusters on levels that are coarsened within `cells`, each of which lies in one
  // cluster.
  void cycle(const Level& level, Partition& partition, const Labels& cells);

  // Improves the better partition by a cycle whose cells are what both keep together. So it can
  // take each region from either, and is never worse than both.
  Partition combine(const Level& level, Partition first, Partition second);

  // Moves nodes until no single move gains.
  void settle(const Level& level, Partition& partition) const;

 private:
  std::uint64_t random_seed() { return std::uint64_t(random_.uniform() * 0x1p53); }
  Partition merge_greedily(const Level& level) const;
  bool keep_if_better(Partition& best, Partition& other) const;

  TolledCut objective_;
  int clusters_;
  Random random_;
};

// Two clusters of a level with at least two nodes.
inline Partition bisect(const Level& level, const TolledCut& objective, Random random) {
  return Search(objective, 2, random).start(level);
}

}  // namespace subspan
