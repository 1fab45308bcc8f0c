#include "affinity/power_graph.hpp"

#include "affinity/column_sums.hpp"
#include "affinity/symmetric.hpp"
#include "affinity/thinning.hpp"
#include "linalg/kernels.hpp"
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
    return scaled_affinity(kept, ColumnScale::kNone);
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
  PerThread<ColumnSums> workspaces;
  Sparse inner = build_columns(n, n, 64, [&](Block block, ColumnWriter& writer) {
    ColumnSums& sums = workspaces[block];
    for (Index j = block.begin; j < block.end(); ++j) {
      Index terms = 0;
      for (Sparse::InnerIterator atom(vectors, j); atom; ++atom)
        terms += users.col(atom.index()).nonZeros();
      sums.begin(n, terms);
      for (Sparse::InnerIterator atom(vectors, j); atom; ++atom) {
        sums.add(view(users), atom.index(), atom.value());
      }
      const auto key = [&](int i, double sum) {
        return options.neighbors > 0 && i == j ? 0 : options.clip ? sum : std::abs(sum);
      };
      writer.append(options.neighbors > 0 ? sums.take_largest(options.neighbors, key)
                                          : sums.take_all(key));
    }
  });
  raise_entries(inner, options);
  if (options.neighbors > 0) return scaled_affinity(inner, ColumnScale::kNone);
  inner.prune(0.0);
  return inner;
}

template AnyMatrix power_graph(const FactoredView<double>&, const PowerOptions&);
template AnyMatrix power_graph(const FactoredView<float>&, const PowerOptions&);

}  // namespace subspan
