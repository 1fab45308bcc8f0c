#include "neighbours/neighbours.hpp"
#include "bindings/convert.hpp"
#include "bindings/module.hpp"

namespace subspan::bindings {
namespace {

using namespace neighbours;

// An index crosses as a dictionary of flat arrays. These list its parts for both directions.
template <class Visit>
void for_each_part(DenseIndex& index, Visit visit) {
  visit("origin", index.frame.origin);
  visit("scale", index.frame.scale);
  visit("axes", index.frame.axes);
  visit("copy_starts", index.copy_starts);
  visit("copies", index.copies);
  visit("probes", index.probes);
  Index levels = std::ssize(index.levels);
  visit("levels", levels);
  index.levels.resize(levels);
  for (Index level = 0; level < levels; ++level) {
    visit("starts_" + std::to_string(level), index.levels[level].starts);
    visit("ids_" + std::to_string(level), index.levels[level].ids);
    visit("panels_" + std::to_string(level), index.levels[level].panels);
  }
}

template <class Visit>
void for_each_part(SparseIndex& index, Visit visit) {
  visit("samples", index.samples);
  visit("features", index.features);
  visit("starts", index.starts);
  visit("postings", index.postings);
  visit("squared_lengths", index.squared_lengths);
  visit("shortest", index.shortest);
  visit("scale", index.scale);
}

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, Posting>, std::int64_t, T>;

template <class T>
py::object store(const Shared<T>& part) {
  using Owner = std::shared_ptr<void>;
  const py::capsule owner(new Owner(part.owner), [](void* p) { delete static_cast<Owner*>(p); });
  return py::array_t<Stored<T>>(std::ssize(part), reinterpret_cast<const Stored<T>*>(part.data()),
                                owner);
}

template <class T>
py::object store(const T& number) {
  return py::array_t<T>(1, &number);
}

template <class T>
void load(py::handle array, Shared<T>& part) {
  const auto stored = borrow<Stored<T>>(array, 1);
  part = std::span(reinterpret_cast<const T*>(stored.data()), stored.size());
}

template <class T>
void load(py::handle array, T& number) {
  number = borrow<T>(array, 1).at(0);
}

py::dict store_index(NeighbourIndex& index) {
  py::dict arrays;
  const auto visit = [&](const std::string& name, auto& part) {
    arrays[name.c_str()] = store(part);
  };
  std::visit([&](auto& kind) { for_each_part(kind, visit); }, index);
  return arrays;
}

NeighbourIndex load_index(const py::dict& arrays) {
  NeighbourIndex index;
  if (arrays.contains("postings")) index = SparseIndex{};
  const auto visit = [&](const std::string& name, auto& part) { load(arrays[name.c_str()], part); };
  std::visit([&](auto& kind) { for_each_part(kind, visit); }, index);
  return index;
}

py::object to_record(Neighbours found) {
  return record("indices"_a = to_python(std::move(found.indices)),
                "squared_distances"_a = to_python(std::move(found.squared_distances)),
                "is_exact"_a = found.is_exact);
}

}  // namespace

void bind_neighbours(py::module_& module) {
  module.def(
      "nearest_neighbours",
      [](py::handle x, Index count, bool exact) {
        return to_record(
            without_gil([&, x = any_view(x)] { return nearest_neighbours(x, count, exact); }));
      },
      "x"_a, "count"_a, "exact"_a);

  module.def(
      "neighbour_index",
      [](py::handle x) {
        NeighbourIndex index = without_gil([x = any_view(x)] { return neighbour_index(x); });
        return record("arrays"_a = store_index(index), "needs_samples"_a = needs_samples(index));
      },
      "x"_a);

  module.def(
      "query_index",
      [](const py::dict& arrays, py::handle x, py::handle queries, Index count) {
        return to_record(without_gil(
            [&, index = load_index(arrays), x = any_view(x), queries = any_view(queries)] {
              return query_index(index, x, queries, count);
            }));
      },
      "arrays"_a, "x"_a, "queries"_a, "count"_a);
}

}  // namespace subspan::bindings
