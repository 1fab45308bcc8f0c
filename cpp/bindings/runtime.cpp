#include <cstdint>

#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "runtime/worker_blas.hpp"

namespace subspan::bindings {
namespace {

py::object call_with_runtime(const py::function& call, int threads, const py::function& tick,
                             const py::function& set_blas_threads) {
  Host host;
  host.threads = threads;
  host.tick = [&](Index done, Index total) {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    tick(done, total);
  };
  host.set_blas_threads = [&](int count) {
    const py::gil_scoped_acquire gil;
    set_blas_threads(count);
  };
  const Runtime runtime(std::move(host));
  return call();
}

void add_per_thread_blas_setter(std::uintptr_t address) {
  per_thread_blas_setters.push_back(reinterpret_cast<void (*)(int)>(address));
}

py::object merge_histories(const py::iterable& solutions) {
  History total;
  for (const py::handle solution : solutions) total += to_history(solution);
  return history_record(total);
}

}  // namespace

void bind_runtime(py::module_& module) {
  module.def("default_thread_count", default_thread_count);
  module.def("is_computing", [] { return Computing::threads > 0; });
  module.def("call_with_runtime", call_with_runtime, "call"_a, "threads"_a, "tick"_a,
             "set_blas_threads"_a);
  module.def("add_per_thread_blas_setter", add_per_thread_blas_setter, "address"_a);
  module.def("merge_histories", merge_histories, "solutions"_a);
}

}  // namespace subspan::bindings
