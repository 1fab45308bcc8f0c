#include "affinity/ipm.hpp"
#include "affinity/snn.hpp"
#include "affinity/svdm.hpp"
#include "affinity/symmetric.hpp"
#include "bindings/convert.hpp"
#include "bindings/module.hpp"

namespace subspan::bindings {

void bind_affinities(py::module_& module) {
  module.def(
      "sm",
      [](py::handle c) {
        return run([c = coefficients_view(c)] { return symmetric_affinity(c); });
      },
      "coef"_a);

  module.def(
      "scaled_sm",
      [](py::handle c, int scale) {
        return run([&, c = sparse_view(c)] { return scaled_affinity(c, ColumnScale(scale)); });
      },
      "kept"_a, "scale"_a);

  module.def(
      "snn",
      [](py::handle c, Index neighbors) {
        return run([&, c = sparse_view(c)] { return shared_neighbour_affinity(c, neighbors); });
      },
      "kept"_a, "neighbors"_a);

  module.def(
      "l1_share",
      [](py::handle c, double rho) {
        return run([&, c = coefficients_view(c)] { return l1_share_affinity(c, rho); });
      },
      "coef"_a, "rho"_a);

  module.def(
      "svdm",
      [](py::handle c, Index max_rank, bool right_side, double exponent, bool clip,
         Index neighbors) {
        const SvdmOptions options{{exponent, clip, neighbors}, max_rank, right_side};
        SvdmGraph found =
            without_gil([&, c = coefficients_view(c)] { return svd_affinity(c, options); });
        return record("graph"_a = to_python(std::move(found.graph)),
                      "converged"_a = found.converged);
      },
      "coef"_a, "max_rank"_a, "right_side"_a, "exponent"_a, "clip"_a, "neighbors"_a);

  module.def(
      "ipm",
      [](py::handle c, py::handle norms, double exponent, bool clip, Index neighbors) {
        return run([&, c = coefficients_view(c), norms = to_vector(norms)] {
          return inner_product_affinity(c, norms, {exponent, clip, neighbors});
        });
      },
      "coef"_a, "norms"_a, "exponent"_a, "clip"_a, "neighbors"_a);
}

}  // namespace subspan::bindings
