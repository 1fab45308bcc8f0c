#include "spectral/moves.hpp"

namespace subspan {

Partition singletons(const Level& level) {
  Partition partition{Labels(level.size()), level.nodes, std::vector<int>(level.size(), 1)};
  std::iota(partition.labels.begin(), partition.labels.end(), 0);
  return partition;
}

Partition partition_of(const Level& level, Labels labels, int count) {
  std::vector<Part> parts(count);
  std::vector<int> sizes(count);
  for (int i = 0; i < level.size(); ++i) {
    const int label = labels[i];
    double within = 0;
    for (const Edge edge : level.edges_of(i)) {
      within += edge.weight * float(labels[edge.node] == label);
    }
    parts[label] = parts[label].joined(level.nodes[i], within / 2);
    ++sizes[label];
  }
  return {std::move(labels), std::move(parts), std::move(sizes)};
}

Partition relabelled(const Partition& partition, Labels labels) {
  std::vector<int> sizes(partition.count());
  for (const int label : labels) ++sizes[label];
  return {std::move(labels), partition.parts, std::move(sizes)};
}

Labels visiting_order(int n, Random& random) {
  constexpr int kWindow = 2048;
  Labels order(n);
  for (int i = 0; i < n; ++i) {
    order[i] = i;
    std::swap(order[i], order[i - int(random.uniform() * (i % kWindow + 1))]);
  }
  return order;
}

}  // namespace subspan
