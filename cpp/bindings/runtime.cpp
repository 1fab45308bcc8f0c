#include "bindings/convert.hpp"

namespace subspan::bindings {

void bind_runtime(py::module_& module) {
  module.def("default_thread_count", default_thread_count);

  module.def(
      "merge_histories",
      [](const py::iterable& solutions) {
        History total;
        for (const py::handle solution : solutions) total += to_history(solution);
        return history_record(total);
      },
      "solutions"_a);

  module.def("hosted", [](const py::function& call, int threads, const py::object& report,
                          const py::function& set_blas_threads) {
    const auto tick = [&](Index done, Index total) {
      const py::gil_scoped_acquire acquire;
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (!report.is_none()) report(done, total);
    };
    const auto set_threads = [&](int count) {
      const py::gil_scoped_acquire acquire;
      set_blas_threads(count);
    };
    const Runtime runtime({threads, tick, set_threads});
    return call();
  });
}

}  // namespace subspan::bindings
