#include "bindings/convert.hpp"

namespace subspan::bindings {
namespace {

template <class T>
FactoredView<T> factored_view(py::handle factors) {
  return {dense_view<T>(factors.attr("right")), dense_view<T>(factors.attr("left")),
          factors.attr("zero_diagonal").cast<bool>()};
}

}  // namespace

SparseView sparse_view(py::handle matrix) {
  const auto [rows, cols] = matrix.attr("shape").cast<std::pair<Index, Index>>();
  const Array<int> starts = borrow<int>(matrix.attr("indptr"), 1);
  return {cols,
          rows,
          starts.at(rows),
          starts.data(),
          borrow<int>(matrix.attr("indices"), 1).data(),
          borrow<double>(matrix.attr("data"), 1).data()};
}

Vector to_vector(py::handle object) {
  const Array<double> array = borrow<double>(object, 1);
  return Eigen::Map<const Vector>(array.data(), array.size());
}

Indices to_indices(py::handle object) {
  const Array<int> array = borrow<int>(object, 1);
  return Eigen::Map<const Indices>(array.data(), array.size());
}

AnyView any_view(py::handle matrix) {
  if (py::isinstance<Array<float>>(matrix)) return dense_view<float>(matrix);
  if (py::isinstance<py::array>(matrix)) return dense_view<double>(matrix);
  return sparse_view(matrix);
}

Coefficients coefficients_view(py::handle c) {
  if (!py::hasattr(c, "zero_diagonal")) {
    return std::visit([](const auto& matrix) { return Coefficients(matrix); }, any_view(c));
  }
  if (py::isinstance<Array<float>>(c.attr("left"))) return factored_view<float>(c);
  return factored_view<double>(c);
}

py::object to_python(Sparse&& matrix) {
  auto* owned = new Sparse;
  const py::capsule owner(owned, [](void* p) { delete static_cast<Sparse*>(p); });
  owned->swap(matrix);
  owned->makeCompressed();
  const py::tuple arrays =
      py::make_tuple(py::array_t<double>(owned->nonZeros(), owned->valuePtr(), owner),
                     py::array_t<int>(owned->nonZeros(), owned->innerIndexPtr(), owner),
                     py::array_t<int>(owned->cols() + 1, owned->outerIndexPtr(), owner));
  return py::module_::import("scipy.sparse")
      .attr("csr_array")(arrays, py::make_tuple(owned->cols(), owned->rows()));
}

py::object to_python(Factored&& factors) {
  return record("left"_a = to_python(std::move(factors.codes)),
                "right"_a = to_python(std::move(factors.atoms)),
                "zero_diagonal"_a = factors.zero_diagonal);
}

History to_history(py::handle solution) {
  const Vector objective = to_vector(solution.attr("objective"));
  return {{objective.begin(), objective.end()}, solution.attr("converged").cast<bool>()};
}

}  // namespace subspan::bindings
