#include "affinity/power_graph.hpp"

#include <utility>

#include "linalg/products.hpp"

namespace subspan {
namespace {

void raise_entries(Sparse& inner, const PowerOptions& options) {
  parallel_blocks(inner.nonZeros(), grain(1), [&](Block block) {
    raise_magnitudes(inner.valuePtr() + block.begin, block.size, options.exponent, options.clip);
  });
}

}  // namespace

template <class T>
AnyMatrix power_graph(const FactoredView<T>& inner, const PowerOptions& options) {
  if (options.neighbors > 0) {
    Sparse kept = top_k(inner, {options.neighbors, !options.clip});
    raise_entries(kept, options);
    return scaled_affinity(std::move(kept), options.scale);
  }
  MatrixOf<T> graph = lower_product<T>(inner.atoms.transpose(), inner.codes);
  const Index n = graph.cols();
  parallel_for(n, grain(n), [&](Index j) {
    raise_magnitudes(&graph(j, j), n - j, options.exponent, options.clip);
  });
  mirror_lower(graph);
  return graph;
}

Sparse power_graph(const Sparse& vectors, const PowerOptions& options) {
  const Index n = vectors.cols();
  const Sparse users = vectors.transpose();
  struct Workspace {
    std::vector<double> sums;
    std::vector<int> touched;
    std::vector<Entry> column;
    TopK selector;
  };
  PerThread<Workspace> workspaces;
  Sparse inner = build_columns(n, n, 64, [&](Block block, ColumnWriter& writer) {
    auto& [sums, touched, column, selector] = workspaces[block];
    sums.resize(n);
    for (Index j = block.begin; j < block.end(); ++j) {
      touched.clear();
      for (Sparse::InnerIterator atom(vectors, j); atom; ++atom) {
        for (Sparse::InnerIterator user(users, atom.index()); user; ++user) {
          if (sums[user.index()] == 0) touched.push_back(user.index());
          sums[user.index()] += atom.value() * user.value();
        }
      }
      if (std::ssize(touched) > n / 32) {  // Reading every sum is cheaper than sorting.
        touched.resize(n);
        std::iota(touched.begin(), touched.end(), 0);
      } else {
        std::sort(touched.begin(), touched.end());
      }
      column.clear();
      for (const int i : touched) {
        if (sums[i] != 0) column.push_back({i, std::exchange(sums[i], 0)});
      }
      if (options.neighbors == 0) {
        writer.append(column);
        continue;
      }
      selector.reset({options.neighbors, !options.clip}, j);
      for (const Entry& entry : column) selector.offer(entry.index, entry.value);
      writer.append(selector.finish());
    }
  });
  raise_entries(inner, options);
  if (options.neighbors > 0) return scaled_affinity(std::move(inner), options.scale);
  inner.prune(0.0);
  return inner;
}

template AnyMatrix power_graph(const FactoredView<double>&, const PowerOptions&);
template AnyMatrix power_graph(const FactoredView<float>&, const PowerOptions&);

}  // namespace subspan
