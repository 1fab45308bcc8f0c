#include "spectral/moves.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "runtime/compiler.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

constexpr int kParallelAbove = 16384;
constexpr Index kLeastBatch = 2048;
constexpr Index kNodesPerTask = 1024;

struct Move {
  int node, to;
  double tie_from, tie_to;
};

template <class Objective>
class Mover {
 public:
  Mover(const Level& level, const Objective& objective, Partition& partition, const Labels& order)
      : level_(level),
        objective_(objective),
        partition_(partition),
        order_(order),
        is_due_(level.size(), true),
        ties_(partition.count()) {}

  // Returns whether any node moved.
  bool sweep(bool is_last) {
    has_moved_ = false;
    is_last_ = is_last;
    if (level_.size() > kParallelAbove) {
      sweep_in_batches();
    } else {
      for (int position = 0; position < level_.size(); ++position) {
        const int i = node_at(position);
        if (std::exchange(is_due_[i], false)) make(best_move(i, ties_));
      }
    }
    return has_moved_;
  }

 private:
  int node_at(Index position) const { return order_.empty() ? int(position) : order_[position]; }

  // The nodes of a batch choose in parallel, from the state before it, and then move in turn. One
  // whose choice may be stale chooses again. Under a cut few move, so all are one batch.
  void sweep_in_batches() {
    const Index n = level_.size(),
                size = Objective::kKeepsCount ? n : std::max(n / 32, kLeastBatch);
    PerThread<std::optional<Tally>> tallies;
    std::vector<bool> has_changed;
    for (Index first = 0; first < n; first += size) {
      const Index count = std::min(size, n - first);
      std::vector<std::vector<Move>> wanted(block_count(count, kNodesPerTask));
      parallel_blocks(count, kNodesPerTask, [&](Block block) {
        if (!tallies[block]) tallies[block].emplace(partition_.count());
        wanted[block.index] = choose(first + block.begin, first + block.end(), *tallies[block]);
      });
      has_changed.assign(partition_.count(), false);
      for (const std::vector<Move>& moves : wanted) {
        poll();
        for (Move move : moves) {
          const int from = partition_.labels[move.node];
          if (has_changed[from] || has_changed[move.to]) move = best_move(move.node, ties_);
          has_changed[from] = has_changed[move.to] = true;
          make(move);
        }
      }
    }
  }

  std::vector<Move> choose(Index first, Index end, Tally& ties) {
    std::vector<Move> moves;
    for (Index position = first; position < end; ++position) {
      const int i = node_at(position);
      if (!std::exchange(is_due_[i], false)) continue;
      if (!Objective::kKeepsCount && position + 4 < end) prefetch_after(position);
      const Move move = best_move(i, ties);
      if (move.to != partition_.labels[i]) moves.push_back(move);
    }
    return moves;
  }

  // On a large level, each neighbour's label is a cache miss.
  void prefetch_after(Index position) const {
    prefetch(level_.edges_of(node_at(position + 4)).data());
    for (const Edge edge : level_.edges_of(node_at(position + 2))) {
      prefetch(&partition_.labels[edge.node]);
    }
  }

  Move best_move(int i, Tally& ties) const {
    const auto& [labels, parts, sizes] = partition_;
    const int from = labels[i];
    const std::span<const Edge> edges = level_.edges_of(i);
    if (Objective::kKeepsCount) {
      int differences = 0;
      for (const Edge edge : edges) differences |= labels[edge.node] ^ from;
      if (differences == 0 || sizes[from] == 1) return {i, from, 0, 0};
    }
    ties.clear();
    ties.add(edges, labels);
    const Part node = level_.nodes[i], rest = parts[from].without(node, ties[from]);
    int to = from;
    double best = objective_.gain(rest, node, ties[from]) + objective_.least_gain(node);
    for (const int cluster : ties.keys()) {
      const double gain = objective_.gain(parts[cluster], node, ties[cluster]);
      const bool is_better = (gain > best) & (cluster != from) & objective_.admits(i, cluster);
      to = is_better ? cluster : to;
      best = is_better ? gain : best;
    }
    return {i, to, ties[from], ties[to]};
  }

  void make(const Move& move) {
    auto& [labels, parts, sizes] = partition_;
    const auto [i, to, tie_from, tie_to] = move;
    const int from = std::exchange(labels[i], to);
    if (to == from) return;
    parts[from] = parts[from].without(level_.nodes[i], tie_from);
    parts[to] = parts[to].joined(level_.nodes[i], tie_to);
    --sizes[from];
    ++sizes[to];
    has_moved_ = true;
    if (is_last_) return;
    for (const Edge edge : level_.edges_of(i)) is_due_[edge.node] |= labels[edge.node] != to;
  }

  const Level& level_;
  const Objective& objective_;
  Partition& partition_;
  const Labels& order_;
  std::vector<char> is_due_;
  Tally ties_;
  bool has_moved_ = false, is_last_ = false;
};

}  // namespace

template <class Objective>
bool move_nodes(const Level& level, const Objective& objective, Partition& partition, int sweeps,
                const Labels& order) {
  Mover mover(level, objective, partition, order);
  int done = 0;
  while (done < sweeps && mover.sweep(done + 1 == sweeps)) {
    ++done;
    if (level.edges.size() > 100000) poll();
  }
  return done > 0;
}

template bool move_nodes(const Level&, const TolledCut&, Partition&, int, const Labels&);
template bool move_nodes(const Level&, const Modularity&, Partition&, int, const Labels&);
template bool move_nodes(const Level&, const WithinCells&, Partition&, int, const Labels&);

Partition singletons(const Level& level) {
  Partition partition{with_room<int>(level.size()), with_room<Part>(level.size()),
                      std::vector<int>(level.size(), 1)};
  partition.parts.assign(level.nodes.begin(), level.nodes.end());
  partition.labels.resize(level.size());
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
