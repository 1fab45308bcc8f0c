#include "bindings/convert.hpp"
#include "representation/kernel_lsr.hpp"
#include "representation/lsr.hpp"

namespace subspan::bindings {

void bind_least_squares(py::module_& module) {
  module.def("lsr", [](py::handle x, double lambda, bool zero_diagonal, bool affine) {
    return run([&, x = any_view(x)] { return lsr(x, {lambda, zero_diagonal, affine}); });
  });

  module.def("lsr_from_gram", [](py::handle gram, double lambda, bool zero_diagonal, bool affine) {
    return run([&, gram = dense_view(gram)] {
      return lsr_from_gram(evaluate(gram), {lambda, zero_diagonal, affine});
    });
  });

  module.def("kernel_lsr", [](py::handle gram, double lambda, double width) {
    return run(
        [&, gram = dense_view(gram)] { return kernel_lsr(evaluate(gram), {lambda, width}); });
  });

  module.def("sparse_lsr_core", [](py::handle x, double lambda) {
    return run([&, x = sparse_view(x)] { return sparse_lsr_core(x, lambda); });
  });

  module.def("sparse_lsr_top_k",
             [](py::handle x, py::handle core, bool zero_diagonal, Index count, bool by_magnitude) {
               return run([&, x = sparse_view(x), core = dense_view(core)] {
                 return sparse_lsr_top_k(x, core, zero_diagonal, {count, by_magnitude});
               });
             });
}

}  // namespace subspan::bindings
