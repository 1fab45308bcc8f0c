#include "neighbours/neighbours.hpp"

#include <stdexcept>

#include "linalg/sparse_columns.hpp"

namespace subspan {
namespace {

using namespace neighbours;

// The samples if they are sparse enough for lists to beat dense tiles, and otherwise null.
const SparseView* if_sparse(const AnyView& x) {
  const auto* sparse = std::get_if<SparseView>(&x);
  return sparse && sparse->rows() > 64 && 16 * sparse->nonZeros() < sparse->size() ? sparse
                                                                                   : nullptr;
}

void check(Index count) {
  if (count < 0) throw std::invalid_argument("the number of neighbours must not be negative");
}

}  // namespace

Neighbours nearest_neighbours(const AnyView& x, Index count, bool exact) {
  check(count);
  const Index n = shape_of(x).samples;
  count = std::min(count, n - 1);
  if (count <= 0) return allocate_answers(0, n, true);
  if (shape_of(x).features == 0)
    return dense_neighbours(view<float>(MatrixOf<float>::Zero(1, n)), count, exact);
  const SparseView* sparse = if_sparse(x);
  return sparse ? query(sparse_index(*sparse), *sparse, *sparse, count, true, exact)
                : dense_neighbours(x, count, exact);
}

NeighbourIndex neighbour_index(const AnyView& x) {
  if (shape_of(x).features == 0) throw std::invalid_argument("the samples have no features");
  if (shape_of(x).samples == 0) throw std::invalid_argument("there are no samples to index");
  if (const SparseView* sparse = if_sparse(x)) return sparse_index(*sparse);
  return dense_index(x);
}

bool needs_samples(const NeighbourIndex& index) {
  const auto* dense = std::get_if<DenseIndex>(&index);
  return !dense || dense->frame.is_sketch();
}

Neighbours query_index(const NeighbourIndex& index, const AnyView& x, const AnyView& queries,
                       Index count) {
  check(count);
  if (shape_of(queries).features != shape_of(x).features) {
    throw std::invalid_argument("the queries and the indexed samples differ in their features");
  }
  const auto* dense = std::get_if<DenseIndex>(&index);
  count = std::min(count, dense ? std::ssize(dense->copies) : shape_of(x).samples);
  if (count == 0) return allocate_answers(0, shape_of(queries).samples, true);
  if (dense) return query(*dense, x, queries, count);
  const auto search = [&](const SparseView& sparse) {
    return query(std::get<SparseIndex>(index), std::get<SparseView>(x), sparse, count, false,
                 false);
  };
  const auto convert = [&]<class T>(const ViewOf<T>& m) {
    return search(view(sparse_from_dense(m)));
  };
  return std::visit(Overloaded{search, convert}, queries);
}

}  // namespace subspan
