// Each affinity on LSR's dense coefficients, and the spectral step on their top-k graph.
#include "affinity/ipm.hpp"
#include "affinity/snn.hpp"
#include "affinity/svdm.hpp"
#include "affinity/symmetric.hpp"
#include "affinity/thinning.hpp"
#include "harness.hpp"
#include "linalg/products.hpp"
#include "representation/lsr.hpp"
#include "spectral/communities.hpp"
#include "spectral/cut.hpp"
#include "spectral/edge_lengths.hpp"
#include "spectral/embedding.hpp"
#include "spectral/kmeans.hpp"
#include "spectral/splits.hpp"
#include "spectral/weighting.hpp"

namespace subspan::bench {
namespace {

Matrix coefficients(const View& x) { return lsr_from_gram(gram(x), {0.3, true}); }

Sparse ssm(const View& c) { return scaled_affinity(top_k(c, {5}), ColumnScale::kNone); }

template <class Build>
void add_affinity(const std::string& name, Build build) {
  add(name,
      [build](const View& x) { return [build, c = coefficients(x)] { return build(view(c)); }; });
}

// call(graph, X, edge lengths), on the top-k graph.
template <class Call>
void add_on_graph(const std::string& name, Call call) {
  add(name, [call](const View& x) {
    const Sparse graph = ssm(view(coefficients(x)));
    return [call, x, graph, lengths = edge_lengths(view(graph), x, true)] {
      return call(view(graph), x, lengths);
    };
  });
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
  add_on_graph("edge_lengths", [](const SparseView& graph, const View& x, const Vector&) {
    return edge_lengths(graph, x, true);
  });
  for (const int effort : {2, 20}) {
    add_on_graph("cut_effort_" + std::to_string(effort),
                 [effort](const SparseView& graph, const View&, const Vector& lengths) {
                   const Level level =
                       spaced_level(graph, {lengths.data(), std::size_t(lengths.size())});
                   return lowest_cut(level, {int(kSubspaces), effort, 0.07});
                 });
  }
  add_on_graph("communities", [](const SparseView& graph, const View&, const Vector&) {
    return communities(plain_level(graph), 1, 0);
  });
  add_on_graph("split_conductances", [](const SparseView& graph, const View&, const Vector&) {
    return split_conductances(plain_level(graph), Labels(graph.cols()));
  });
  add("euclidean_kmeans",
      [](const View& x) { return [x] { return kmeans(x, {}, {kSubspaces, 10}); }; });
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
