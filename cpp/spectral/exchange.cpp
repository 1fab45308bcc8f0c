#include "spectral/exchange.hpp"

#include "runtime/parallel.hpp"
#include "spectral/agglomerate.hpp"
#include "spectral/search.hpp"

namespace subspan {
namespace {

struct Split {
  double loss = kInfinity;
  int cluster = 0;
  Labels sides;  // Of the cluster's members.
};

// A bisection of each cluster, from the cheapest.
std::vector<Split> cheapest_splits(const Level& level, const TolledCut& objective,
                                   const Partition& partition, const Groups<>& members,
                                   std::uint64_t seed) {
  const Labels ranks = ranks_of(members);
  std::vector<Split> splits(partition.count());
  parallel_for(partition.count(), clusters_per_task(level, partition.count()), [&](Index index) {
    const int c = int(index);
    if (members[c].size() < 2) return;
    const Level inner = subgraph(level, members[c], partition.labels, ranks);
    Partition halves = bisect(inner, objective, Random(seed, c));
    splits[c] = {objective.cost(halves) - objective.cost(partition.parts[c]), c,
                 std::move(halves.labels)};
  });
  std::erase_if(splits, [](const Split& split) { return split.sides.empty(); });
  std::stable_sort(splits.begin(), splits.end(),
                   [](const Split& a, const Split& b) { return a.loss < b.loss; });
  return splits;
}

}  // namespace

std::optional<Labels> split_and_merge(const Level& level, const TolledCut& objective,
                                      const Partition& partition, std::uint64_t seed) {
  const int count = partition.count();
  if (count < 3) return {};
  const Groups<> members = members_of(partition.labels, count);
  const std::vector<Split> splits = cheapest_splits(level, objective, partition, members, seed);
  std::vector<Merge> merges = best_merges(contract(level, partition.labels, count), objective);
  std::sort(merges.rbegin(), merges.rend());

  std::optional<Labels> labels;
  std::vector<char> is_used(count);
  auto unused = splits.begin();
  for (const Merge& merge : merges) {
    if (is_used[merge.node] || is_used[merge.partner]) continue;
    while (unused != splits.end() && is_used[unused->cluster]) ++unused;
    const auto split = std::find_if(unused, splits.end(), [&](const Split& other) {
      const int c = other.cluster;
      return !is_used[c] && c != merge.node && c != merge.partner;
    });
    if (split == splits.end() || split->loss >= merge.gain) continue;
    if (!labels) labels = partition.labels;
    for (const int i : members[merge.node]) (*labels)[i] = merge.partner;
    for (std::size_t rank = 0; rank < split->sides.size(); ++rank) {
      if (split->sides[rank] == 1) (*labels)[members[split->cluster][rank]] = merge.node;
    }
    is_used[split->cluster] = is_used[merge.node] = is_used[merge.partner] = true;
  }
  return labels;
}

}  // namespace subspan
