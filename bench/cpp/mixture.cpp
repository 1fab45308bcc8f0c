// Low-rank Gaussians, on whole samples and on samples with half of their entries missing.
#include "harness.hpp"
#include "linalg/random.hpp"
#include "mixture/flat_search.hpp"
#include "mixture/gaps.hpp"
#include "mixture/moments.hpp"
#include "mixture/nearest.hpp"
#include "mixture/small_systems.hpp"
#include "mixture/turns.hpp"

namespace subspan::bench {
namespace {

constexpr int kRank = 10;

Matrix with_gaps(const View& x) {
  Random random(0, 0);
  return x.unaryExpr([&](double value) { return random.uniform() < 0.5 ? value : std::nan(""); });
}

Gaussians planted_gaussians(const View& x) {
  return fit_gaussians(x, planted_labels(x), kSubspaces, kRank);
}

}  // namespace

void add_mixture() {
  add_with_large("fit_gaussians",
                 [](const View& x) { return [x] { return planted_gaussians(x); }; });
  add_with_large("observed_densities", [](const View& x) {
    return [gaps = with_gaps(x), gaussians = planted_gaussians(x)] {
      return observed_log_densities(view(gaps), gaussians);
    };
  });
  add_with_large("complete", [](const View& x) {
    return [gaps = with_gaps(x), gaussians = planted_gaussians(x), labels = planted_labels(x)] {
      return complete(view(gaps), gaussians, labels);
    };
  });
  add_with_large("cluster_and_complete", [](const View& x) {
    return [x, gaps = with_gaps(x), labels = planted_labels(x)] {
      const TurnOptions options{kRank, 6, {{3, 1e-3}, 1e-9, 10}};
      return cluster_and_complete(view(gaps), x, labels, Matrix(x.rows(), 0), options);
    };
  });
  add_with_large("find_flats", [](const View& x) {
    // In 12 features the subspaces cross.
    return [few = Matrix(x.topRows(12))] {
      return find_flats(view(few), {kSubspaces, kSubspaces, 2, {10, 0.1, 0.8}});
    };
  });
  add_with_large("small_systems", [](const View& x) {
    const Matrix targets = x.topRows(kRank).transpose();
    Matrix systems = packed_outer_rows(targets);
    for (Index i = 0; i < kRank; ++i) systems.col(packed_index(i, i)).array() += 1;
    return [systems, targets] {
      Matrix a = systems, b = targets;
      return solve_small_systems(a, b, Solve::kMoments);
    };
  });
  add_with_large("nearest_parts", [](const View& x) {
    // Each part is some of the samples, which cost as much as true directions would.
    return [points = MatrixOf<float>(x.cast<float>())] {
      const PackedParts<float> parts{{points.data(), points.rows(), kSubspaces * kRank},
                                     Vector::Zero(kSubspaces * kRank),
                                     Indices::LinSpaced(kSubspaces + 1, 0, kSubspaces * kRank),
                                     Indices::LinSpaced(kSubspaces, 0, kSubspaces - 1),
                                     Vector::Zero(kSubspaces),
                                     Vector::Ones(kSubspaces)};
      return nearest_parts(view(points), parts, kSubspaces);
    };
  });
}

}  // namespace subspan::bench
