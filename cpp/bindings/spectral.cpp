#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "spectral/communities.hpp"
#include "spectral/cut.hpp"
#include "spectral/edge_lengths.hpp"
#include "spectral/embedding.hpp"
#include "spectral/hierarchy.hpp"
#include "spectral/kmeans.hpp"
#include "spectral/splits.hpp"
#include "spectral/weighting.hpp"

namespace subspan::bindings {
namespace {

// Borrows a float64 array of `size` values. None gives an empty span.
std::span<const double> optional_values(py::handle object, Index size) {
  if (object.is_none()) return {};
  const Array<double> array = borrow<double>(object, 1);
  if (array.size() != size) throw py::type_error("the core was given an array of the wrong size");
  return {array.data(), std::size_t(size)};
}

Labels to_labels(py::handle object, Index size) {
  const Indices labels = to_indices(object);
  if (labels.size() != size || (labels.array() < 0).any()) {
    throw py::value_error("the core needs a label from 0 for each node");
  }
  return {labels.begin(), labels.end()};
}

void bind_eigenvectors(py::module_& module) {
  module.def(
      "spectral_embedding",
      [](py::handle graph, Index count, bool self_loops) {
        EigenRows pairs = without_gil(
            [&, graph = any_view(graph)] { return spectral_embedding(graph, count, self_loops); });
        return record("values"_a = to_python(std::move(pairs.values)),
                      "vectors"_a = to_python(std::move(pairs.vectors)),
                      "converged"_a = pairs.converged);
      },
      "graph"_a, "count"_a, "self_loops"_a);

  module.def(
      "cluster_directions",
      [](py::handle embedding, Index clusters, Index restarts, std::uint64_t seed) {
        return run([&, embedding = dense_view(embedding)] {
          return cluster_directions(embedding, {clusters, restarts, seed});
        });
      },
      "embedding"_a, "clusters"_a, "restarts"_a, "seed"_a);

  module.def(
      "kmeans",
      [](py::handle points, Index clusters, py::handle weights, Index restarts,
         std::uint64_t seed) {
        const auto solve = [&]<class T>(const ViewOf<T>& x) {
          const auto given = optional_values(weights, x.cols());
          const Vector copy = Eigen::Map<const Vector>(given.data(), std::ssize(given));
          return without_gil([&] { return kmeans(x, copy, {clusters, restarts, seed}); });
        };
        const auto refuse = [](const SparseView&) -> KMeans {
          throw py::type_error("k-means needs dense points");
        };
        KMeans found = std::visit(Overloaded{solve, refuse}, any_view(points));
        return record("labels"_a = to_python(std::move(found.labels)),
                      "centres"_a = to_python(std::move(found.centres)), "cost"_a = found.cost);
      },
      "points"_a, "clusters"_a, "weights"_a, "restarts"_a, "seed"_a);
}

void bind_cuts(py::module_& module) {
  module.def(
      "refined_cut",
      [](py::handle graph, int clusters, py::handle lengths, py::handle counts, int effort,
         double toll, std::uint64_t seed) {
        const SparseView w = sparse_view(graph);
        const Cut cut = without_gil([&, lengths = optional_values(lengths, w.nonZeros()),
                                     counts = optional_values(counts, w.cols())] {
          return lowest_cut(spaced_level(w, lengths, counts), {clusters, effort, toll, seed});
        });
        return record("labels"_a = to_python(cut.labels), "objective"_a = cut.objective,
                      "toll"_a = cut.toll);
      },
      "graph"_a, "clusters"_a, "lengths"_a, "counts"_a, "effort"_a, "toll"_a, "seed"_a);

  const auto for_each_cluster = [](auto measure) {
    return [measure](py::handle graph, py::handle labels) {
      const SparseView w = sparse_view(graph);
      return run(
          [&, labels = to_labels(labels, w.cols())] { return measure(plain_level(w), labels); });
    };
  };
  module.def("conductances", for_each_cluster(&conductances), "graph"_a, "labels"_a);
  module.def("split_conductances", for_each_cluster(&split_conductances), "graph"_a, "labels"_a);

  module.def(
      "communities",
      [](py::handle graph, double resolution, py::handle counts, std::uint64_t seed) {
        const SparseView w = sparse_view(graph);
        return run([&, counts = optional_values(counts, w.cols())] {
          return communities(plain_level(w, counts), resolution, seed);
        });
      },
      "graph"_a, "resolution"_a, "counts"_a, "seed"_a);

  module.def(
      "merge_communities",
      [](py::handle graph, py::handle counts, int finest, int coarsest, std::uint64_t seed) {
        const SparseView w = sparse_view(graph);
        const Hierarchy found = without_gil([&, counts = optional_values(counts, w.cols())] {
          return merge_communities(plain_level(w, counts), {finest, coarsest, seed});
        });
        return record("labels"_a = to_python(found.labels),
                      "resolutions"_a = to_python(found.resolutions),
                      "shares"_a = to_python(found.shares));
      },
      "graph"_a, "counts"_a, "finest"_a, "coarsest"_a, "seed"_a);

  module.def(
      "modularity",
      [](py::handle graph, py::handle labels, double resolution, py::handle counts) {
        const SparseView w = sparse_view(graph);
        return without_gil(
            [&, labels = to_labels(labels, w.cols()), counts = optional_values(counts, w.cols())] {
              return modularity(plain_level(w, counts), labels, resolution);
            });
      },
      "graph"_a, "labels"_a, "resolution"_a, "counts"_a);

  module.def(
      "edge_lengths",
      [](py::handle graph, py::handle x, bool is_unit) {
        return run([&, graph = sparse_view(graph), x = any_view(x)] {
          return edge_lengths(graph, x, is_unit);
        });
      },
      "graph"_a, "x"_a, "is_unit"_a);
}

}  // namespace

void bind_spectral(py::module_& module) {
  bind_eigenvectors(module);
  bind_cuts(module);
}

}  // namespace subspan::bindings
