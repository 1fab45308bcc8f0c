#include "affinity/thinning.hpp"
#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "linalg/permute.hpp"
#include "linalg/svd.hpp"

namespace subspan::bindings {

void bind_linalg(py::module_& module) {
  module.def(
      "principal_axes",
      [](py::handle x, Index count) {
        Svd svd = without_gil([x = dense_view(x), count] { return thin_svd(x, count); });
        return record("axes"_a = to_python(std::move(svd.u)),
                      "values"_a = to_python(std::move(svd.values)));
      },
      "x"_a, "count"_a);

  module.def(
      "top_k",
      [](py::handle coef, Index count, bool by_magnitude, bool skip_diagonal) {
        return run([&, c = coefficients_view(coef)] {
          return top_k(c, {count, by_magnitude}, skip_diagonal);
        });
      },
      "coef"_a, "count"_a, "by_magnitude"_a, "skip_diagonal"_a);

  module.def(
      "permuted",
      [](py::handle graph, py::handle order) {
        return run([graph = sparse_view(graph), order = to_indices(order)] {
          return permuted(graph, order);
        });
      },
      "graph"_a, "order"_a);
}

}  // namespace subspan::bindings
