#include "neighbours/laplacian.hpp"

#include "linalg/sparse_columns.hpp"
#include "neighbours/neighbours.hpp"

namespace subspan {
namespace {

// The published tables go up to all of USPS, and their graphs are exact.
constexpr Index kMostExactGraph = 10000;

}  // namespace

Sparse neighbour_laplacian(const View& x, Index neighbors) {
  const Index n = x.cols();
  const MatrixOf<int> nearest = nearest_neighbours(x, neighbors, n <= kMostExactGraph).indices;
  const Sparse picks = build_columns(n, n, 1024, [&](Block block, ColumnWriter& writer) {
    std::vector<Entry> column;
    for (Index j = block.begin; j < block.end(); ++j) {
      column.clear();
      for (const int other : nearest.col(j)) column.push_back({other, 1});
      writer.append(column);
    }
  });
  Sparse edges = picks + Sparse(picks.transpose());
  edges.coeffs() = 1;
  const Vector degrees = edges * Vector::Ones(x.cols());
  return Sparse(degrees.asDiagonal()) - edges;
}

}  // namespace subspan
