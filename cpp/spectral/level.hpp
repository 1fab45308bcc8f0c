// A graph whose nodes are sets of samples: one level of a multilevel search.
#pragma once

#include <span>
#include <vector>

#include "linalg/groups.hpp"
#include "linalg/types.hpp"

namespace subspan {

using Labels = std::vector<int>;

// An empty vector with room for `size` values. Large ones are read at random, so want huge pages.
template <class T>
std::vector<T> with_room(Index size) {
  std::vector<T> values;
  values.reserve(size);
  advise_huge_pages(values.data(), size * sizeof(T));
  return values;
}

// A set of samples: the weight of the edges that leave it, its mass, and its share of the volume.
struct Part {
  double cut = 0, mass = 0, share = 0;
  Part joined(const Part& other, double between) const {
    return {cut + other.cut - 2 * between, mass + other.mass, share + other.share};
  }
  Part without(const Part& other, double between) const {
    return {cut - other.cut + 2 * between, mass - other.mass, share - other.share};
  }
};

struct Edge {
  int node;
  float weight;  // Positive.
};

// It is symmetric, and has no loops. A node's cut may include edges that leave the graph.
struct Level {
  std::vector<Part> nodes;
  std::vector<int> starts{0};
  std::vector<Edge> edges;

  int size() const { return int(nodes.size()); }
  std::span<const Edge> edges_of(int i) const {
    return {edges.data() + starts[i], edges.data() + starts[i + 1]};
  }
  Part total() const;  // The sums over the nodes, so its cut is the volume.
};

// Sums positive weights by key, and is cleared in time proportional to the keys used.
class Tally {
 public:
  explicit Tally(int size) : sums_(with_room<double>(size)), keys_(size + 1) { sums_.resize(size); }

  // Adds each edge's weight to its far node's label. A branch on new keys would be unpredictable.
  void add(std::span<const Edge> edges, const Labels& labels) {
    Index used = used_;
    for (const Edge edge : edges) {
      const int key = labels[edge.node];
      const double sum = sums_[key];
      keys_[used] = key;
      used += !(sum > 0);
      sums_[key] = sum + edge.weight;
    }
    used_ = used;
  }
  double operator[](int key) const { return sums_[key]; }
  std::span<const int> keys() const { return {keys_.data(), keys_.data() + used_}; }
  void clear() {
    for (const int key : keys()) sums_[key] = 0;
    used_ = 0;
  }

 private:
  std::vector<double> sums_;
  std::vector<int> keys_;
  Index used_ = 0;
};

// Each node's position among those of its label.
Labels ranks_of(const Groups<>& members);

// Closes the gaps among labels below `bound`, keeping their order. Returns how many there are.
int close_gaps(Labels& labels, int bound);

// outer[inner[i]] for each i.
Labels compose(const Labels& outer, const Labels& inner);

// The label of each group, where the nodes of a group have the same one.
Labels of_groups(const Labels& labels, const Labels& groups, int count);

// The labels go up to one less than this.
int count_of(const Labels& labels);

// The graph whose nodes are the groups 0 to count − 1.
Level contract(const Level& fine, const Labels& groups, int count);

// How many clusters hold enough nodes to be worth a task.
inline Index clusters_per_task(const Level& level, Index clusters) {
  return 1 + clusters * 2048 / level.size();
}

// The graph on the members of one label, numbered by `ranks`. Their cuts stay as they were.
Level subgraph(const Level& level, std::span<const int> members, const Labels& labels,
               const Labels& ranks);

}  // namespace subspan
