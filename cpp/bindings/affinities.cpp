#include "affinity/ipm.hpp"
#include "affinity/snn.hpp"
#include "affinity/svdm.hpp"
#include "affinity/symmetric.hpp"
#include "bindings/convert.hpp"

namespace subspan::bindings {

void bind_affinities(py::module_& module) {
  module.def("sm", [](py::handle c) {
    return run([c = coefficients_view(c)] { return symmetric_affinity(c); });
  });

  module.def("scaled_sm", [](py::handle c, int scale) {
    return run([&, c = sparse_view(c)] { return scaled_affinity(c, ColumnScale(scale)); });
  });

  module.def("snn", [](py::handle c, Index neighbors) {
    return run([&, c = sparse_view(c)] { return shared_neighbour_affinity(c, neighbors); });
  });

  module.def("l1_share", [](py::handle c, double rho) {
    return run([&, c = coefficients_view(c)] { return l1_share_affinity(c, rho); });
  });

  module.def("svdm", [](py::handle c, Index max_rank, bool right_side, double exponent, bool clip,
                        Index neighbors) {
    const SvdmOptions options{{exponent, clip, neighbors}, max_rank, right_side};
    return run([&, c = coefficients_view(c)] { return svd_affinity(c, options); });
  });

  module.def("ipm",
             [](py::handle c, py::handle norms, double exponent, bool clip, Index neighbors) {
               return run([&, c = coefficients_view(c), norms = to_vector(norms)] {
                 return inner_product_affinity(c, norms, {exponent, clip, neighbors});
               });
             });
}

}  // namespace subspan::bindings
