#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "data/axes.hpp"
#include "data/bulk.hpp"
#include "data/copies.hpp"
#include "data/lengths.hpp"
#include "data/summaries.hpp"

namespace subspan::bindings {

void bind_data(py::module_& module) {
  module.def(
      "summarise",
      [](py::handle x) {
        Summaries found = without_gil([x = any_view(x)] { return summarise(x); });
        return record("hashes"_a = to_python(std::move(found.hashes)),
                      "keys"_a = to_python(std::move(found.keys)),
                      "peaks"_a = to_python(std::move(found.peaks)));
      },
      "x"_a);

  module.def(
      "unit_rows", [](py::handle x) { return run([x = any_view(x)] { return unit_samples(x); }); },
      "x"_a);

  module.def(
      "find_bulk",
      [](py::handle x, double unit) {
        Bulk bulk = without_gil([x = any_view(x), unit] { return find_bulk(x, unit); });
        return record("centre"_a = to_python(std::move(bulk.centre)), "spread"_a = bulk.spread,
                      "radius"_a = bulk.radius,
                      "distances"_a = to_python(std::move(bulk.distances)));
      },
      "x"_a, "unit"_a);

  module.def(
      "tame_rows",
      [](py::handle x, py::handle centre, double limit) {
        return run([x = any_view(x), centre = to_vector(centre), limit] {
          return tame_samples(x, centre, limit);
        });
      },
      "x"_a, "centre"_a, "limit"_a);

  module.def(
      "leading_axes",
      [](py::handle x, double unit, py::handle centre, double limit, Index count) {
        const Placement placement{unit, to_vector(centre), limit};
        return run([&, x = any_view(x)] { return leading_axes(x, placement, count); });
      },
      "x"_a, "unit"_a, "centre"_a, "limit"_a, "count"_a);

  module.def(
      "project",
      [](py::handle x, double unit, py::handle centre, double limit, py::handle axes) {
        const Placement placement{unit, to_vector(centre), limit};
        Coordinates found = without_gil([&, x = any_view(x), axes = dense_view<float>(axes)] {
          return project(x, placement, axes);
        });
        return record("values"_a = to_python(std::move(found.values)),
                      "remainders"_a = to_python(std::move(found.remainders)));
      },
      "x"_a, "unit"_a, "centre"_a, "limit"_a, "axes"_a);

  module.def(
      "near_copies",
      [](py::handle x, py::handle order, bool is_unit, Index fewest_groups) {
        return run([&, x = any_view(x), order = to_indices(order)] {
          return near_copies(x, order, {is_unit, fewest_groups});
        });
      },
      "x"_a, "order"_a, "is_unit"_a, "fewest_groups"_a);
}

}  // namespace subspan::bindings
