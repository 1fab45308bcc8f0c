#include "spectral/level.hpp"

#include <optional>
#include <utility>

#include "runtime/compiler.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

constexpr Index kEdgesPerTask = 1 << 17;

void append_groups(const Level& fine, const Labels& groups, const Groups<>& members, int first,
                   int end, Tally& ties, Level& coarse) {
  coarse.nodes.reserve(end - first);
  coarse.starts.reserve(end - first + 1);
  for (int group = first; group < end; ++group) {
    Part part;
    if (group + 2 < end && fine.edges.size() > kEdgesPerTask) {
      for (const int i : members[group + 2]) prefetch(&fine.starts[i]);
      for (const int i : members[group + 1]) {
        prefetch(&fine.nodes[i]);
        prefetch(fine.edges.data() + fine.starts[i]);
        prefetch(fine.edges.data() + fine.starts[i + 1]);
      }
    }
    for (const int i : members[group]) {
      part = part.joined(fine.nodes[i], 0);
      ties.add(fine.edges_of(i), groups);
    }
    part.cut -= ties[group];
    for (const int other : ties.keys()) {
      if (other != group) coarse.edges.push_back({other, float(ties[other])});
    }
    ties.clear();
    coarse.nodes.push_back(part);
    coarse.starts.push_back(int(coarse.edges.size()));
  }
}

Level concatenate(std::vector<Level>& pieces) {
  Level whole;
  std::size_t edges = 0;
  for (const Level& piece : pieces) edges += piece.edges.size();
  whole.edges = with_room<Edge>(edges);
  for (Level& stored : pieces) {
    const Level piece = std::move(stored);
    for (int i = 1; i <= piece.size(); ++i) {
      whole.starts.push_back(int(whole.edges.size()) + piece.starts[i]);
    }
    whole.nodes.insert(whole.nodes.end(), piece.nodes.begin(), piece.nodes.end());
    whole.edges.insert(whole.edges.end(), piece.edges.begin(), piece.edges.end());
  }
  return whole;
}

}  // namespace

Part Level::total() const {
  Part sum;
  for (const Part& node : nodes) sum = sum.joined(node, 0);
  return sum;
}

Labels ranks_of(const Groups<>& members) {
  Labels ranks(members.items.size());
  for (Index label = 0; label < members.size(); ++label) {
    int rank = 0;
    for (const int i : members[label]) ranks[i] = rank++;
  }
  return ranks;
}

int close_gaps(Labels& labels, int bound) {
  Labels numbers(bound);
  for (const int label : labels) numbers[label] = 1;
  int count = 0;
  for (int& number : numbers) count += std::exchange(number, count);
  for (int& label : labels) label = numbers[label];
  return count;
}

Labels compose(const Labels& outer, const Labels& inner) {
  Labels labels = with_room<int>(std::ssize(inner));
  for (const int label : inner) labels.push_back(outer[label]);
  return labels;
}

Labels of_groups(const Labels& labels, const Labels& groups, int count) {
  Labels coarse(count);
  for (std::size_t i = 0; i < groups.size(); ++i) coarse[groups[i]] = labels[i];
  return coarse;
}

int count_of(const Labels& labels) {
  return labels.empty() ? 0 : *std::max_element(labels.begin(), labels.end()) + 1;
}

Level contract(const Level& fine, const Labels& groups, int count) {
  const Groups<> members = members_of(groups, count);
  const Index tasks = std::min<Index>(block_count(std::ssize(fine.edges), kEdgesPerTask), count);
  if (tasks <= 1) {
    Level coarse;
    coarse.edges.reserve(std::min(fine.edges.size(), std::size_t(count) * count));
    Tally ties(count);
    append_groups(fine, groups, members, 0, count, ties, coarse);
    return coarse;
  }
  const Index per_task = block_count(count, tasks);
  std::vector<Level> pieces(block_count(count, per_task));
  PerThread<std::optional<Tally>> tallies;
  parallel_blocks(count, per_task, [&](Block block) {
    if (!tallies[block]) tallies[block].emplace(count);
    Level piece;
    append_groups(fine, groups, members, int(block.begin), int(block.end()), *tallies[block],
                  piece);
    pieces[block.index] = std::move(piece);
  });
  return concatenate(pieces);
}

Level subgraph(const Level& level, std::span<const int> members, const Labels& labels,
               const Labels& ranks) {
  Level inner;
  int most = 0, kept = 0;
  for (const int i : members) most += int(level.edges_of(i).size());
  inner.edges.resize(most);
  inner.nodes.reserve(members.size());
  inner.starts.reserve(members.size() + 1);
  for (const int i : members) {
    const int label = labels[i];
    for (const Edge edge : level.edges_of(i)) {
      inner.edges[kept] = {ranks[edge.node], edge.weight};
      kept += labels[edge.node] == label;
    }
    inner.nodes.push_back(level.nodes[i]);
    inner.starts.push_back(kept);
  }
  inner.edges.resize(kept);
  return inner;
}

}  // namespace subspan
