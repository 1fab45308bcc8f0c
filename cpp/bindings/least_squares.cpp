#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "linalg/products.hpp"
#include "representation/kernel_lsr.hpp"
#include "representation/local_kernel_lsr.hpp"
#include "representation/lsr.hpp"

namespace subspan::bindings {

void bind_least_squares(py::module_& module) {
  module.def(
      "lsr",
      [](py::handle x, double lambda, bool zero_diagonal, bool affine) {
        return run([&, x = any_view(x)] { return lsr(x, {lambda, zero_diagonal, affine}); });
      },
      "x"_a, "lam"_a, "zero_diagonal"_a, "affine"_a);

  module.def(
      "kernel_lsr",
      [](py::handle x, double lambda, double width) {
        return run([&, x = any_view(x)] {
          return kernel_lsr(std::visit([](const auto& m) { return gram_as<double>(m); }, x),
                            {lambda, width});
        });
      },
      "x"_a, "lam"_a, "width"_a);

  module.def(
      "local_kernel_lsr",
      [](py::handle x, py::handle neighbours, double lambda, double width) {
        return run([&, x = any_view(x), neighbours = dense_view<int>(neighbours)] {
          return local_kernel_lsr(x, neighbours, {lambda, width});
        });
      },
      "x"_a, "neighbours"_a, "lam"_a, "width"_a);
  module.def(
      "sparse_lsr_core",
      [](py::handle x, double lambda) {
        return run([&, x = sparse_view(x)] { return sparse_lsr_core(x, lambda); });
      },
      "x"_a, "lam"_a);

  module.def(
      "sparse_lsr_top_k",
      [](py::handle x, py::handle core, bool zero_diagonal, Index count, bool by_magnitude) {
        return run([&, x = sparse_view(x), core = dense_view(core)] {
          return sparse_lsr_top_k(x, core, zero_diagonal, {count, by_magnitude});
        });
      },
      "x"_a, "core"_a, "zero_diagonal"_a, "count"_a, "by_magnitude"_a);
}

}  // namespace subspan::bindings
