// Each of these adds the functions of one file to the module.
#pragma once

#include <pybind11/pybind11.h>

namespace subspan::bindings {

void bind_runtime(pybind11::module_& module);
void bind_linalg(pybind11::module_& module);
void bind_representations(pybind11::module_& module);
void bind_least_squares(pybind11::module_& module);
void bind_neighbours(pybind11::module_& module);
void bind_data(pybind11::module_& module);
void bind_model(pybind11::module_& module);
void bind_mixture(pybind11::module_& module);
void bind_per_sample(pybind11::module_& module);
void bind_affinities(pybind11::module_& module);
void bind_spectral(pybind11::module_& module);

}  // namespace subspan::bindings
