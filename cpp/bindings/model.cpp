#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "model/agreement.hpp"
#include "model/coding_rate.hpp"
#include "model/subspace.hpp"
#include "model/votes.hpp"

namespace subspan::bindings {

void bind_model(py::module_& module) {
  module.def(
      "rand_indices",
      [](const py::array_t<int, py::array::c_style>& partitions) {
        const ViewOf<int> columns(partitions.data(), partitions.shape(1), partitions.shape(0));
        return run([&] { return rand_indices(columns); });
      },
      "partitions"_a);

  module.def(
      "coding_rates",
      [](py::handle x, py::handle labels, py::handle precisions) {
        return run([x = dense_view(x), labels = to_indices(labels), eps = to_vector(precisions)] {
          return coding_rates(x, labels, eps);
        });
      },
      "x"_a, "labels"_a, "precisions"_a);

  module.def(
      "vote",
      [](py::handle links, py::handle labels) {
        return run([links = sparse_view(links), labels = to_indices(labels)] {
          return vote(links, labels);
        });
      },
      "links"_a, "labels"_a);

  module.def(
      "vote_margins",
      [](py::handle links, py::handle labels, py::handle own_labels, bool skip_diagonal) {
        return run([&, links = any_view(links), labels = to_indices(labels),
                    own = to_indices(own_labels)] {
          return vote_margins(links, labels, own, skip_diagonal);
        });
      },
      "links"_a, "labels"_a, "own_labels"_a, "skip_diagonal"_a);

  module.def(
      "fit_subspaces",
      [](py::handle x, py::handle labels, py::handle is_eligible, bool is_affine) {
        Subspaces found = without_gil([&, x = any_view(x), labels = to_indices(labels),
                                       is_eligible = to_indices(is_eligible)] {
          return fit_subspaces(x, labels, is_eligible, is_affine);
        });
        py::list centres, bases;
        for (Subspace& subspace : found.of_cluster) {
          centres.append(to_python(std::move(subspace.centre)));
          bases.append(to_python(std::move(subspace.basis)));
        }
        return record("centres"_a = centres, "bases"_a = bases,
                      "residuals"_a = to_python(std::move(found.residuals)));
      },
      "x"_a, "labels"_a, "is_eligible"_a, "is_affine"_a);
}

}  // namespace subspan::bindings
