// Each affinity on LSR's dense coefficients, and the spectral step on their top-k graph.
#include "affinity/ipm.hpp"
#include "affinity/snn.hpp"
#include "affinity/svdm.hpp"
#include "affinity/symmetric.hpp"
#include "harness.hpp"
#include "representation/lsr.hpp"
#include "spectral/embedding.hpp"
#include "spectral/kmeans.hpp"
#include "spectral/refine.hpp"

namespace subspan::bench {
namespace {

Matrix coefficients(const View& x) { return lsr_from_gram(gram(x), {0.3, true}); }

Sparse ssm(const View& c) { return scaled_affinity(top_k(c, {5}), ColumnScale::kNone); }

template <class Build>
void add_affinity(const std::string& name, Build build) {
  add(name,
      [build](const View& x) { return [build, c = coefficients(x)] { return build(view(c)); }; });
}

}  // namespace

void add_graphs() {
  add_affinity("sm", [](const View& c) { return symmetric_affinity(c); });
  add_affinity("ssm", ssm);
  add_affinity("l1share", [](const View& c) { return l1_share_affinity(c, 0.7); });
  add_affinity("svdm", [](const View& c) { return svd_affinity(c, {{4}, 10 * kSubspaces + 1}); });
  add_affinity("ipm", [](const View& c) { return inner_product_affinity(c, {}, {2}); });
  add_affinity("snn",
               [](const View& c) { return shared_neighbour_affinity(view(top_k(c, {15})), 7); });
  add("refine", [](const View& x) {
    const Sparse graph = ssm(view(coefficients(x)));
    const Indices labels = cluster_directions(
        view(spectral_embedding(view(graph), kSubspaces).vectors), {kSubspaces, 20});
    return [x, graph, labels] {
      const Vector lengths = (2 - 2 * edge_products(view(graph), x).array().abs()).max(0.0).sqrt();
      return refine_labels(view(graph), lengths, labels, {20});
    };
  });
  add("embed", [](const View& x) {
    return [graph = ssm(view(coefficients(x)))] {
      return spectral_embedding(view(graph), kSubspaces);
    };
  });
  add("kmeans", [](const View& x) {
    const Sparse graph = ssm(view(coefficients(x)));
    return [points = spectral_embedding(view(graph), kSubspaces).vectors] {
      return cluster_directions(view(points), {kSubspaces, 20});
    };
  });
}

}  // namespace subspan::bench
