#include "bindings/convert.hpp"

namespace subspan::bindings {

void bind_model(py::module_& module) {
  (void)module;
}

}  // namespace subspan::bindings
