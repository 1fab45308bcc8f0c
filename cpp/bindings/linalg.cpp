#include "bindings/convert.hpp"
#include "linalg/duplicates.hpp"
#include "linalg/svd.hpp"

namespace subspan::bindings {

void bind_linalg(py::module_& module) {
  module.def("first_copies",
             [](py::handle x) { return run([x = any_view(x)] { return first_copies(x); }); });

  module.def("principal_axes", [](py::handle x, Index count) {
    Svd svd = without_gil([x = dense_view(x), count] { return thin_svd(x, count); });
    return to_tuple(svd.u, svd.values);
  });

  module.def("gram", [](py::handle x) {
    return run([x = any_view(x)] {
      return std::visit([](const auto& m) { return gram_as<double>(m); }, x);
    });
  });

  module.def("top_k", [](py::handle c, Index count, bool by_magnitude, bool skip_diagonal) {
    return run(
        [&, c = coefficients_view(c)] { return top_k(c, {count, by_magnitude}, skip_diagonal); });
  });
}

}  // namespace subspan::bindings
