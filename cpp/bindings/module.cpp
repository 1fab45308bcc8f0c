#include "bindings/module.hpp"

#include "bindings/blas.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace subspan::bindings;
  load_blas();
  bind_runtime(module);
  bind_linalg(module);
  bind_representations(module);
  bind_least_squares(module);
  bind_neighbours(module);
  bind_data(module);
  bind_model(module);
  bind_mixture(module);
  bind_per_sample(module);
  bind_affinities(module);
  bind_spectral(module);
}
