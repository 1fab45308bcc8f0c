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
    const HeldGil gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    call_python(tick, done, total);
  };
  host.set_blas_threads = [&](int count) {
    const HeldGil gil;
    call_python(set_blas_threads, count);
  };
  const Runtime runtime(std::move(host));
  return call_python(call);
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
  module.def("is_computing", [] { return computing_threads > 0; });
  module.def("call_with_runtime", call_with_runtime, "call"_a, "threads"_a, "tick"_a,
             "set_blas_threads"_a);
  module.def("add_per_thread_blas_setter", add_per_thread_blas_setter, "address"_a);
  module.def("merge_histories", merge_histories, "solutions"_a);
}

}  // namespace subspan::bindings
