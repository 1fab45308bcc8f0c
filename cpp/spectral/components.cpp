#include "spectral/components.hpp"

#include <algorithm>
#include <vector>

#include "linalg/groups.hpp"

namespace subspan {
namespace {

template <class T, class Visit>
void for_neighbours(const ViewOf<T>& graph, int node, Visit visit) {
  for (int other = 0; other < graph.rows(); ++other) {
    if (graph(other, node) > 0) visit(other);
  }
}

template <class Visit>
void for_neighbours(const SparseView& graph, int node, Visit visit) {
  for (SparseView::InnerIterator edge(graph, node); edge; ++edge) {
    if (edge.value() > 0) visit(edge.index());
  }
}

template <class Graph>
Components search(const Graph& graph) {
  const Index n = graph.cols();
  Indices found = Indices::Constant(n, -1);
  std::vector<int> queue;
  std::vector<Index> sizes;
  for (int root = 0; root < n; ++root) {
    if (found[root] >= 0) continue;
    const Index first = std::ssize(queue);
    const auto reach = [&](int node) {
      if (found[node] >= 0) return;
      found[node] = int(sizes.size());
      queue.push_back(node);
    };
    reach(root);
    for (Index next = first; next < std::ssize(queue) && std::ssize(queue) < n; ++next) {
      for_neighbours(graph, queue[next], reach);
    }
    sizes.push_back(std::ssize(queue) - first);
  }

  std::vector<int> order = first_indices(std::ssize(sizes)), number(sizes.size(), -1);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return sizes[a] > sizes[b]; });
  int count = 0;
  for (const int component : order) {
    if (sizes[component] > 1) number[component] = count++;
  }
  for (int& component : found) component = number[component];
  return {std::move(found), count};
}

}  // namespace

Components connected_components(const AnyView& graph) {
  return std::visit([](const auto& g) { return search(g); }, graph);
}

}  // namespace subspan
