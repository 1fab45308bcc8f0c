#include "spectral/search.hpp"

#include "spectral/agglomerate.hpp"
#include "spectral/exchange.hpp"

namespace subspan {
namespace {

constexpr int kSweeps = 16;
constexpr int kExchanges = 8;
// Groups stop growing before they reach about this many nodes, or twice a cluster's mass.
constexpr double kLargestGroup = 64;

// A label for each pair of labels that occurs.
Labels overlay(const Partition& first, const Partition& second) {
  const Groups<> members = members_of(first.labels, first.count());
  Labels cells(first.labels.size()), cell_of(second.count(), -1);
  int count = 0;
  for (int cluster = 0; cluster < first.count(); ++cluster) {
    const int earlier = count;
    for (const int i : members[cluster]) {
      int& cell = cell_of[second.labels[i]];
      if (cell < earlier) cell = count++;
      cells[i] = cell;
    }
  }
  return cells;
}

}  // namespace

std::optional<Coarsening> Search::coarsen(const Level& level, const Labels& cells) {
  poll();
  // Where it stops is random, so that starts differ even on a graph that is coarse from the first.
  if (level.size() <= (1 + 2 * random_.uniform()) * (clusters_ + 1.0)) return {};
  // One sweep of modularity from single nodes. At resolution r, a group that holds 1 / r of the
  // mass repels a typical node as strongly as all its edges pull it.
  const double resolution = std::max(0.5 * (clusters_ + 1), level.size() / kLargestGroup);
  const Part total = level.total();
  const Modularity modularity{resolution * total.cut / (total.mass * total.mass)};
  Partition groups = singletons(level);
  const Labels order = visiting_order(level.size(), random_);
  if (cells.empty()) {
    move_nodes(level, modularity, groups, 1, order);
  } else {
    move_nodes(level, WithinCells{modularity, cells}, groups, 1, order);
  }
  const int count = close_gaps(groups.labels, level.size());
  if (count < clusters_ || count > 0.9 * level.size()) return {};
  return Coarsening{contract(level, groups.labels, count), std::move(groups.labels)};
}

Partition Search::lift(const Level& level, const Labels& groups, const Partition& coarse) const {
  Partition partition = relabelled(coarse, compose(coarse.labels, groups));
  move_nodes(level, objective_, partition, kSweeps);
  return partition;
}

Partition Search::start(const Level& level) {
  const std::optional<Coarsening> coarse = coarsen(level);
  return coarse ? lift(level, coarse->groups, start(coarse->level)) : merge_greedily(level);
}

void Search::cycle(const Level& level, Partition& partition, const Labels& cells) {
  if (const std::optional<Coarsening> coarse = coarsen(level, cells)) {
    const auto& [smaller, groups] = *coarse;
    Partition inner = relabelled(partition, of_groups(partition.labels, groups, smaller.size()));
    cycle(smaller, inner, of_groups(cells, groups, smaller.size()));
    partition = lift(level, groups, inner);
    return;
  }
  move_nodes(level, objective_, partition, kSweeps);
  Partition fresh = merge_greedily(level);
  keep_if_better(partition, fresh);
  for (int round = 0; round < kExchanges; ++round) {
    std::optional<Labels> labels = split_and_merge(level, objective_, partition, random_seed());
    if (!labels) return;
    Partition exchanged = partition_of(level, std::move(*labels), clusters_);
    move_nodes(level, objective_, exchanged, kSweeps);
    if (!keep_if_better(partition, exchanged)) return;
  }
}

Partition Search::combine(const Level& level, Partition first, Partition second) {
  keep_if_better(first, second);
  cycle(level, first, overlay(first, second));
  return first;
}

void Search::settle(const Level& level, Partition& partition) const {
  // A move changes its clusters' totals, and so the gains of nodes that are not its neighbours.
  for (int round = 0; round < kSweeps; ++round) {
    if (!move_nodes(level, objective_, partition, kSweeps)) return;
  }
}

Partition Search::merge_greedily(const Level& level) const {
  Partition partition = partition_of(level, agglomerate(level, objective_, clusters_), clusters_);
  move_nodes(level, objective_, partition, kSweeps);
  return partition;
}

bool Search::keep_if_better(Partition& best, Partition& other) const {
  // The earlier wins ties, so rounding does not choose between equal partitions.
  const bool is_better = objective_.cost(other) < objective_.cost(best) * (1 - 1e-6);
  if (is_better) std::swap(best, other);
  return is_better;
}

}  // namespace subspan
