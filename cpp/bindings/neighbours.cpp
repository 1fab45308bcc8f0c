#include "bindings/convert.hpp"
#include "linalg/neighbours.hpp"
#include "representation/kernel_lsr.hpp"

namespace subspan::bindings {

void bind_neighbours(py::module_& module) {
  module.def("nearest_neighbours",
             [](py::handle atoms, py::handle queries, Index count, bool skip_own) {
               return run([&, atoms = dense_view(atoms), queries = dense_view(queries)] {
                 return nearest_neighbours<float>(atoms, queries, count, skip_own);
               });
             });

  module.def("local_kernel_lsr", [](py::handle x, Index neighbors, double lambda, double width) {
    return run([&, x = dense_view(x)] { return local_kernel_lsr(x, neighbors, {lambda, width}); });
  });
}

}  // namespace subspan::bindings
