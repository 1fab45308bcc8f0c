#include "neighbours/sketch.hpp"

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "neighbours/cell_search.hpp"
#include "neighbours/tiles.hpp"

namespace subspan::neighbours {
namespace {

constexpr Index kHeldOut = 256;
constexpr Index kTestedNeighbours = 10;
constexpr double kLeastRecall = 0.97;
constexpr Index kPowerSteps = 2;

// With BᵀB = V Λ Vᵀ, the columns of B V Λ^(−1/2) are orthonormal. Null directions become zero.
Matrix orthonormal(const Matrix& basis) {
  const Eigenpairs pairs = eigh(gram(basis));
  const Eigen::ArrayXd values = pairs.values;
  const Vector scales = (values > 1e-13 * values[0]).select(values.rsqrt(), 0);
  return product(basis, Matrix(pairs.vectors * scales.asDiagonal()));
}

// Subspace iteration on unit differences between points, which need no mean, and among which a
// huge point counts for no more than another.
Matrix principal_axes(const Points& points, Index count) {
  Matrix directions(points.rows(), count - 1);
  parallel_for(count - 1, grain(points.rows()), [&](Index j) {
    directions.col(j) = points.col(j).cast<double>() - points.col(j + 1).cast<double>();
    directions.col(j).normalize();
  });
  Matrix axes = directions.leftCols(kSketchAxes);
  for (Index step = 0; step < kPowerSteps; ++step) {
    axes = orthonormal(product(directions, product(directions.transpose(), axes)));
  }
  return axes;
}

// The neighbours of the held-out points among the others.
MatrixOf<Key> held_out_neighbours(const Points& points, Index count) {
  const std::vector<int> all = first_indices(points.cols());
  const Cells others = pack_one_cell(points, std::span(all).first(all.size() - kHeldOut));
  return CellSearch().nearest({&others, 1}, points, std::span(all).last(kHeldOut), count, 1);
}

}  // namespace

Shared<float> sketch_axes(const Points& points) {
  const MatrixOf<float> axes = principal_axes(points, points.cols() - kHeldOut).cast<float>();
  const Shared<float> panels = pack_one_cell(view(axes), first_indices(kSketchAxes)).panels;
  MatrixOf<float> sketch(kSketchAxes, points.cols());
  project(panels, points, sketch.data());

  const MatrixOf<Key> truth = held_out_neighbours(points, kTestedNeighbours);
  const MatrixOf<Key> found =
      held_out_neighbours(view(sketch), sketch_candidates(kTestedNeighbours));
  Index hits = 0;
  for (Index j = 0; j < kHeldOut; ++j) {
    for (const Key wanted : truth.col(j)) {
      for (const Key key : found.col(j)) hits += id_of(key) == id_of(wanted);
    }
  }
  return double(hits) >= kLeastRecall * double(truth.size()) ? panels : Shared<float>();
}

void project(std::span<const float> axes, const Points& points, float* out) {
  vectorised([&](auto width) SUBSPAN_INLINE {
    constexpr Index kQueries = kTileQueries<decltype(width)>,
                    kPanels = kTilePanels<decltype(width)>;
    const Index d = points.rows(), n = points.cols();
    for (Index axis = 0; axis < kSketchAxes; axis += kPanels * kLanes) {
      for (Index first = 0; first < n; first += kQueries) {
        const float* rows[kQueries];
        for (Index q = 0; q < kQueries; ++q)
          rows[q] = points.data() + std::min(first + q, n - 1) * d;
        float products[kQueries][kPanels * kLanes];
        pair_tile<Pairing::kProduct, kQueries, kPanels>(width, rows, &axes[axis * d], d, products,
                                                        axes.data());
        for (Index q = 0; q < std::min(kQueries, n - first); ++q) {
          float* const coordinates = out + (first + q) * kSketchAxes + axis;
          for (Index i = 0; i < kPanels * kLanes; ++i) coordinates[i] = clipped(products[q][i]);
        }
      }
    }
  });
}

}  // namespace subspan::neighbours
