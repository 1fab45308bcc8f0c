#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "mixture/flat_search.hpp"
#include "mixture/gaps.hpp"
#include "mixture/moments.hpp"
#include "mixture/nearest.hpp"
#include "mixture/turns.hpp"

namespace subspan::bindings {
namespace {

Gaussians to_gaussians(py::handle sequence) {
  Gaussians out;
  for (const py::handle item : sequence) {
    out.push_back({to_vector(item.attr("centre")), dense_view(item.attr("loadings")),
                   to_vector(item.attr("noise"))});
  }
  return out;
}

py::list to_records(Gaussians&& gaussians) {
  py::list out;
  for (Gaussian& gaussian : gaussians) {
    out.append(record("centre"_a = to_python(std::move(gaussian.centre)),
                      "loadings"_a = to_python(std::move(gaussian.loadings)),
                      "noise"_a = to_python(std::move(gaussian.noise))));
  }
  return out;
}

template <class T>
py::object nearest_of(const ViewOf<T>& x, py::handle packed, Index n_clusters) {
  const PackedParts<T> parts{
      dense_view<T>(packed.attr("vectors")), to_vector(packed.attr("offsets")),
      to_indices(packed.attr("starts")),     to_indices(packed.attr("clusters")),
      to_vector(packed.attr("constants")),   to_vector(packed.attr("precisions"))};
  NearestParts found = without_gil([&] { return nearest_parts(x, parts, n_clusters); });
  return record("log_densities"_a = to_python(std::move(found.log_densities)),
                "misfits"_a = to_python(std::move(found.misfits)),
                "parts"_a = to_python(std::move(found.parts)));
}

py::list flat_records(std::vector<Flat> flats) {
  py::list out;
  for (Flat& flat : flats) {
    out.append(record("axes"_a = to_python(std::move(flat.axes)),
                      "offsets"_a = to_python(Vector(flat.offsets)), "constant"_a = flat.constant));
  }
  return out;
}

}  // namespace

void bind_mixture(py::module_& module) {
  module.def(
      "nearest_parts",
      [](py::handle x, py::handle packed, Index n_clusters) {
        const AnyView samples = any_view(x);
        const auto* floats = std::get_if<ViewOf<float>>(&samples);
        return floats ? nearest_of(*floats, packed, n_clusters)
                      : nearest_of(dense_view(x), packed, n_clusters);
      },
      "x"_a, "packed"_a, "n_clusters"_a);

  module.def(
      "observed_log_densities",
      [](py::handle x, py::handle gaussians) {
        return run([x = dense_view(x), gaussians = to_gaussians(gaussians)] {
          return observed_log_densities(x, gaussians);
        });
      },
      "x"_a, "gaussians"_a);

  module.def(
      "complete",
      [](py::handle x, py::handle gaussians, py::handle labels) {
        return run([x = dense_view(x), gaussians = to_gaussians(gaussians),
                    labels = to_indices(labels)] { return complete(x, gaussians, labels); });
      },
      "x"_a, "gaussians"_a, "labels"_a);

  module.def(
      "likeliest",
      [](py::handle x, py::handle gaussians, py::handle counts) {
        return run([x = dense_view(x), gaussians = to_gaussians(gaussians),
                    counts = to_vector(counts)] { return likeliest(x, gaussians, counts); });
      },
      "x"_a, "gaussians"_a, "counts"_a);

  module.def(
      "cluster_and_complete",
      [](py::handle x, py::handle filled, py::handle labels, py::handle guide, Index rank,
         Index turns, Index max_iterations, double tolerance, double least_noise, double pooling) {
        const TurnOptions options{rank, turns, {{max_iterations, tolerance}, least_noise, pooling}};
        ObservedMixture found =
            without_gil([&, x = dense_view(x), filled = dense_view(filled),
                         labels = to_indices(labels), guide = Matrix(dense_view(guide))] {
              return cluster_and_complete(x, filled, labels, guide, options);
            });
        return record("gaussians"_a = to_records(std::move(found.gaussians)),
                      "labels"_a = to_python(std::move(found.labels)),
                      "evidence"_a = found.evidence);
      },
      "x"_a, "filled"_a, "labels"_a, "guide"_a, "rank"_a, "turns"_a, "max_iterations"_a,
      "tolerance"_a, "least_noise"_a, "pooling"_a);

  module.def(
      "absorb",
      [](py::handle x, py::handle labels, py::handle gaussians, py::handle counts, Index rank) {
        return to_records(
            without_gil([x = dense_view(x), labels = to_indices(labels),
                         gaussians = to_gaussians(gaussians), counts = to_vector(counts),
                         rank] { return absorb(x, labels, gaussians, counts, rank); }));
      },
      "x"_a, "labels"_a, "gaussians"_a, "counts"_a, "rank"_a);

  module.def(
      "fit_gaussians",
      [](py::handle x, py::handle labels, Index count, Index rank) {
        return to_records(without_gil([&, x = dense_view(x), labels = to_indices(labels)] {
          return fit_gaussians(x, labels, count, rank);
        }));
      },
      "x"_a, "labels"_a, "count"_a, "rank"_a);

  module.def(
      "find_flats",
      [](py::handle x, Index fewest, Index most, Index patience, double gap, double thickness,
         double bend, std::uint64_t seed) {
        const FlatOptions options{fewest, most, patience, {gap, thickness, bend}, seed};
        FoundFlats found = without_gil([&, x = dense_view(x)] { return find_flats(x, options); });
        return record("flats"_a = flat_records(std::move(found.flats)),
                      "labels"_a = to_python(std::move(found.labels)),
                      "evidence"_a = found.evidence, "certainty"_a = found.certainty,
                      "is_clear"_a = found.is_clear);
      },
      "x"_a, "fewest"_a, "most"_a, "patience"_a, "gap"_a, "thickness"_a, "bend"_a, "seed"_a);

  module.def(
      "fit_flats",
      [](py::handle x, py::handle labels) {
        return flat_records(without_gil(
            [x = dense_view(x), labels = to_indices(labels)] { return fit_flats(x, labels); }));
      },
      "x"_a, "labels"_a);

  module.def(
      "flat_evidence",
      [](py::handle x, py::handle labels) {
        return without_gil(
            [x = dense_view(x), labels = to_indices(labels)] { return flat_evidence(x, labels); });
      },
      "x"_a, "labels"_a);
}

}  // namespace subspan::bindings
