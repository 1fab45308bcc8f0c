#include "bindings/convert.hpp"
#include "spectral/embedding.hpp"
#include "spectral/kmeans.hpp"
#include "spectral/refine.hpp"

namespace subspan::bindings {

void bind_spectral(py::module_& module) {
  module.def("spectral_embedding", [](py::handle graph, Index count, bool self_loops) {
    EigenRows pairs = without_gil(
        [&, graph = any_view(graph)] { return spectral_embedding(graph, count, self_loops); });
    return py::make_tuple(to_python(std::move(pairs.values)), to_python(std::move(pairs.vectors)),
                          pairs.converged);
  });

  module.def("cluster_directions",
             [](py::handle embedding, Index clusters, Index restarts, std::uint64_t seed) {
               return run([&, embedding = dense_view(embedding)] {
                 return cluster_directions(embedding, {clusters, restarts, seed});
               });
             });

  module.def("edge_products", [](py::handle graph, py::handle x) {
    return run([graph = sparse_view(graph), x = any_view(x)] { return edge_products(graph, x); });
  });

  module.def("refine_labels", [](py::handle graph, py::handle lengths, py::handle labels,
                                 Index cycles, std::uint64_t seed) {
    return run(
        [&, graph = sparse_view(graph), lengths = to_vector(lengths), labels = to_vector(labels)] {
          return refine_labels(graph, lengths, labels.cast<int>(), {cycles, seed});
        });
  });
}

}  // namespace subspan::bindings
