// Python's row-major matrices are the core's column-major transposes, so a view needs no copy. The
// Python layer first converts its input to contiguous arrays and canonical CSR matrices, which may
// copy it. Those outlive the call.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <atomic>

#include "linalg/coefficients.hpp"
#include "optimise/iteration.hpp"

namespace subspan::bindings {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

// The array itself, which must already have this type and this many dimensions.
template <class T>
Array<T> borrow(py::handle object, int dimensions) {
  if (!py::isinstance<Array<T>>(object) || object.cast<Array<T>>().ndim() != dimensions) {
    throw py::type_error("the core was given an array of the wrong type or layout");
  }
  return object.cast<Array<T>>();
}

template <class T = double>
ViewOf<T> dense_view(py::handle object) {
  const Array<T> array = borrow<T>(object, 2);
  return {array.data(), array.shape(1), array.shape(0)};
}

SparseView sparse_view(py::handle matrix);
Vector to_vector(py::handle array);
Indices to_indices(py::handle array);  // int32 only
AnyView any_view(py::handle matrix);
Coefficients coefficients_view(py::handle coefficients);
History to_history(py::handle solution);

template <class T, int Cols>
py::object to_python(Eigen::Matrix<T, Eigen::Dynamic, Cols> matrix) {
  using Owned = decltype(matrix);
  auto* owned = new Owned(std::move(matrix));
  const py::capsule owner(owned, [](void* p) { delete static_cast<Owned*>(p); });
  if (Cols == 1) return py::array_t<T>(owned->size(), owned->data(), owner);
  return py::array_t<T>({owned->cols(), owned->rows()}, owned->data(), owner);
}

template <class T>
py::object to_python(const std::vector<T>& values) {
  return py::array_t<T>(std::ssize(values), values.data());
}

py::object to_python(Sparse&& matrix);
py::object to_python(Factored&& factors);

template <class... Kinds>
py::object to_python(std::variant<Kinds...>&& any) {
  return std::visit([](auto& value) { return to_python(std::move(value)); }, any);
}

// A result with several parts, as attributes: record("values"_a = ..., "vectors"_a = ...).
template <class... Fields>
py::object record(Fields&&... fields) {
  return py::module_::import("types").attr("SimpleNamespace")(std::forward<Fields>(fields)...);
}

// A record of `objective`, `converged` and any further fields.
template <class... Fields>
py::object history_record(const History& history, Fields&&... fields) {
  return record("objective"_a = to_python(history.objective), "converged"_a = history.converged,
                std::forward<Fields>(fields)...);
}

// A record of `coef`, `objective`, `converged` and any further fields.
template <class C, class... Fields>
py::object to_python(Solution<C>&& solution, Fields&&... fields) {
  return history_record(solution.history, "coef"_a = to_python(std::move(solution.c)),
                        std::forward<Fields>(fields)...);
}

// Counts the threads that are computing without the GIL, which the program waits for when it exits.
struct Computing {
  static inline std::atomic<int> threads{0};

  Computing() { ++threads; }
  ~Computing() { --threads; }
};

template <class Compute>
auto without_gil(Compute&& compute) {
  const Computing counted;
  const py::gil_scoped_release released;
  return compute();
}

// Computes without the GIL, and converts the result.
template <class Compute>
py::object run(Compute&& compute) {
  return to_python(without_gil(compute));
}

}  // namespace subspan::bindings
