#include "spectral/communities.hpp"

#include "spectral/moves.hpp"

namespace subspan {
namespace {

constexpr int kPasses = 2;
constexpr int kSweeps = 16;

// Splits each community into connected groups. A node that is still alone joins the group in its
// community that it gains most by. Both must be well connected: tied to the rest of the community
// at least as strongly as it repels them. A node that is not stays alone, and can leave later.
Labels connected_groups(const Level& level, const Modularity& objective, const Partition& outer,
                        const Labels& order) {
  auto [groups, parts, sizes] = singletons(level);  // Their cuts count only the community's edges.
  for (int i = 0; i < level.size(); ++i) {
    parts[i].cut = 0;
    for (const Edge edge : level.edges_of(i)) {
      parts[i].cut += edge.weight * float(outer.labels[edge.node] == outer.labels[i]);
    }
  }
  Tally ties(level.size());
  for (int position = 0; position < level.size(); ++position) {
    if (position % 16384 == 0) poll();
    const int i = order[position], community = outer.labels[i];
    const auto is_well_connected = [&](const Part& part) {
      return objective.gain(outer.parts[community].without(part, 0), part, part.cut) >= 0;
    };
    if (sizes[i] != 1 || !is_well_connected(parts[i])) continue;
    ties.clear();
    ties.add(level.edges_of(i), groups);
    int to = i;
    double best = 0;
    for (const int group : ties.keys()) {
      const double gain = objective.gain(parts[group], parts[i], ties[group]);
      if (gain > best && outer.labels[group] == community && is_well_connected(parts[group])) {
        to = group;
        best = gain;
      }
    }
    if (to == i) continue;
    parts[to] = parts[to].joined(parts[i], ties[to]);
    groups[i] = to;
    sizes[i] = 0;
    ++sizes[to];
  }
  return groups;
}

// Moves nodes, and then the connected groups within their communities, and so on upwards. It ends
// where no two nodes join, and those nodes are the communities.
Labels raise_modularity(const Level& level, const Modularity& objective, Partition partition,
                        Random& random) {
  const Labels order = visiting_order(level.size(), random);
  move_nodes(level, objective, partition, kSweeps, order);
  Labels groups = connected_groups(level, objective, partition, order);
  const int count = close_gaps(groups, level.size());
  if (count == level.size()) return groups;
  const Level coarse = contract(level, groups, count);
  Labels labels = of_groups(partition.labels, groups, count);
  const int used = close_gaps(labels, partition.count());
  return compose(
      raise_modularity(coarse, objective, partition_of(coarse, std::move(labels), used), random),
      groups);
}

}  // namespace

double modularity(const Level& level, const Labels& labels, double resolution) {
  const Part total = level.total();
  if (total.cut == 0) return 0;
  double sum = 1;
  for (const Part& part : partition_of(level, labels, count_of(labels)).parts) {
    const double share = part.mass / total.mass;
    sum -= part.cut / total.cut + resolution * share * share;
  }
  return sum;
}

Labels communities(const Level& level, double resolution, std::uint64_t seed) {
  const Part total = level.total();
  if (total.cut == 0) return first_indices(level.size());
  const Modularity objective{resolution * total.cut / (total.mass * total.mass)};
  Random random(seed, 0);
  Labels labels = raise_modularity(level, objective, singletons(level), random);
  for (int pass = 1; pass < kPasses; ++pass) {
    labels =
        raise_modularity(level, objective, partition_of(level, labels, count_of(labels)), random);
  }
  return labels;
}

}  // namespace subspan
