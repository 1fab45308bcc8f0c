#include "spectral/agglomerate.hpp"

#include <algorithm>
#include <utility>

namespace subspan {
namespace {

double merge_gain(const TolledCut& objective, const Part& a, const Part& b, double tie) {
  return objective.cost(a) + objective.gain(b, a, tie);
}

// Makes up to `quota` of the best merges, and at least one. Returns each node's group.
Labels merge_round(const Level& level, const TolledCut& objective, int quota) {
  std::vector<Merge> heap = best_merges(level, objective);
  std::make_heap(heap.begin(), heap.end());
  auto [roots, parts, sizes] = singletons(level);
  std::vector<char> was_put_back(level.size());
  while (quota > 0 && !heap.empty()) {
    std::pop_heap(heap.begin(), heap.end());
    Merge& merge = heap.back();
    const int a = root_of(roots, merge.node), b = root_of(roots, merge.partner);
    // If a side has grown, the gain is stale. It is renewed only once, or a hub would make the
    // round quadratic.
    if (a != b && sizes[a] + sizes[b] > 2 && !std::exchange(was_put_back[merge.node], true)) {
      merge.gain = merge_gain(objective, parts[a], parts[b], merge.tie);
      std::push_heap(heap.begin(), heap.end());
      continue;
    }
    if (a != b) {
      roots[a] = b;
      parts[b] = parts[b].joined(parts[a], merge.tie);
      sizes[b] += sizes[a];
      --quota;
    }
    heap.pop_back();
  }
  for (int i = 0; i < level.size(); ++i) roots[i] = root_of(roots, i);
  return roots;
}

}  // namespace

std::vector<Merge> best_merges(const Level& level, const TolledCut& objective) {
  const int n = level.size();
  std::vector<Merge> merges(n);
  const auto offer = [&](int i, int j, double tie) {
    const double gain = merge_gain(objective, level.nodes[i], level.nodes[j], tie);
    if (gain > merges[i].gain) merges[i] = {gain, i, j, tie};
  };
  Labels lone;
  for (int i = 0; i < n; ++i) {
    merges[i] = {-kInfinity, i, (i + 1) % n, 0};
    for (const Edge edge : level.edges_of(i)) offer(i, edge.node, edge.weight);
    if (level.edges_of(i).empty()) lone.push_back(i);
  }
  if (lone.empty()) return merges;

  // With no tie, the gain is (cost_a mass_b + cost_b mass_a) / (mass_a + mass_b). So a stray does
  // best with the heaviest node, and a whole component with another of its own size.
  const auto is_lighter = [&](int a, int b) { return level.nodes[a].mass < level.nodes[b].mass; };
  int heaviest = 0;
  for (int i = 1; i < n; ++i) heaviest = is_lighter(heaviest, i) ? i : heaviest;
  std::stable_sort(lone.begin(), lone.end(), is_lighter);
  for (std::size_t rank = 0; rank < lone.size(); ++rank) {
    const int i = lone[rank];
    if (i != heaviest) offer(i, heaviest, 0);
    offer(i, rank + 1 < lone.size() ? lone[rank + 1] : (i + 1) % n, 0);
  }
  return merges;
}

Labels agglomerate(const Level& level, const TolledCut& objective, int clusters) {
  Labels labels = first_indices(level.size());
  Level merged;
  for (const Level* now = &level; now->size() > clusters; now = &merged) {
    poll();
    const int excess = now->size() - clusters;
    const int quota = std::max(1, std::min(excess / 3, now->size() / 4));
    // The toll follows the present number of clusters. At its final size, it would merge the
    // smallest nodes first, however weak their tie.
    const TolledCut scaled{objective.toll * clusters / (now->size() - quota)};
    Labels groups = merge_round(*now, scaled, quota);
    const int count = close_gaps(groups, now->size());
    labels = compose(groups, labels);
    if (count == clusters) break;
    merged = contract(*now, groups, count);
  }
  return labels;
}

}  // namespace subspan
