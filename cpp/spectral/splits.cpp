#include "spectral/splits.hpp"

#include "runtime/parallel.hpp"
#include "spectral/search.hpp"

namespace subspan {
namespace {

// A half with less than this share of the volume is a few strays.
constexpr double kLeastShare = 0.1;
constexpr int kStarts = 2;

double split_conductance(Level cluster) {
  double volume = 0;
  for (int i = 0; i < cluster.size(); ++i) {
    double degree = 0;
    for (const Edge edge : cluster.edges_of(i)) degree += edge.weight;
    cluster.nodes[i].cut = degree;
    volume += degree;
  }
  if (volume == 0) return 1;
  for (Part& node : cluster.nodes) {
    node.mass = std::max(node.cut, 1e-9 * volume / cluster.size());
    node.share = node.mass / volume;
  }

  // Each higher toll insists more on balance.
  double lowest = 1;
  int found = 0, stream = 0;
  for (double toll = 0.02; toll < 4 && found < kStarts;) {
    const Partition halves = bisect(cluster, {toll}, Random(0, stream++));
    const double lesser = std::min(halves.parts[0].mass, halves.parts[1].mass);
    if (lesser < kLeastShare * volume) {
      toll *= 4;
      continue;
    }
    lowest = std::min(lowest, std::max(halves.parts[0].cut, 0.0) / lesser);
    ++found;
  }
  return lowest;
}

}  // namespace

std::vector<double> conductances(const Level& level, const Labels& labels) {
  std::vector<double> ratios;
  for (const Part& part : partition_of(level, labels, count_of(labels)).parts) {
    ratios.push_back(part.mass > 0 ? std::max(part.cut, 0.0) / part.mass : 0);
  }
  return ratios;
}

std::vector<double> split_conductances(const Level& level, const Labels& labels) {
  const int count = count_of(labels);
  const Groups<> members = members_of(labels, count);
  const Labels ranks = ranks_of(members);
  std::vector<double> ratios(count);
  parallel_for(count, clusters_per_task(level, count), [&](Index c) {
    ratios[c] = split_conductance(subgraph(level, members[int(c)], labels, ranks));
  });
  return ratios;
}

}  // namespace subspan
