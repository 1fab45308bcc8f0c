#include "spectral/embedding.hpp"

#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "spectral/components.hpp"

namespace subspan {
namespace {

// k-means reads the vectors far more coarsely than this.
constexpr double kTolerance = 1e-5;
constexpr Index kQuickSize = 1600;

template <class T>
Vector degrees_of(const ViewOf<T>& graph, bool self_loops) {
  const Index n = graph.cols();
  Vector degrees(n);
  parallel_for(n, grain(n), [&](Index j) {
    const auto column = graph.col(j).template cast<double>();
    degrees[j] = column.head(j).sum() + column.tail(n - j - 1).sum() + (self_loops ? column[j] : 0);
  });
  return degrees;
}

Vector degrees_of(const SparseView& graph, bool self_loops) {
  Vector degrees = Vector::Zero(graph.cols());
  parallel_for(graph.cols(), 4096, [&](Index j) {
    for (SparseView::InnerIterator edge(graph, j); edge; ++edge) {
      if (self_loops || edge.index() != j) degrees[j] += edge.value();
    }
  });
  return degrees;
}

template <class T>
MatrixOf<T> normalise(const ViewOf<T>& graph, const Vector& scales, bool self_loops) {
  MatrixOf<T> a = allocate<T>(graph.rows(), graph.cols());
  parallel_for(a.cols(), grain(a.rows()), [&](Index j) {
    a.col(j) =
        (graph.col(j).template cast<double>().cwiseProduct(scales) * scales[j]).template cast<T>();
    if (!self_loops) a(j, j) = 0;
  });
  return a;
}

Sparse normalise(const SparseView& graph, const Vector& scales, bool self_loops) {
  Sparse a = graph;
  parallel_for(a.cols(), 4096, [&](Index j) {
    for (Sparse::InnerIterator edge(a, j); edge; ++edge) {
      const bool is_kept = self_loops || edge.index() != j;
      edge.valueRef() = is_kept ? edge.value() * scales[edge.index()] * scales[j] : 0;
    }
  });
  return a;
}

template <class T>
SymmetricOperator operator_of(const MatrixOf<T>& a) {
  return product_operator(a.cols(), -1, [&a](const Matrix& block) -> Matrix {
    return product(MatrixOf<T>(block.cast<T>()), a).template cast<double>();
  });
}

SymmetricOperator operator_of(const Sparse& a) { return sparse_operator(view(a), -1); }

// Each component has the eigenvector D^½ 1 on its nodes, with eigenvalue 1.
Matrix component_vectors(const Components& components, const Vector& degrees, Index count) {
  Matrix vectors = Matrix::Zero(std::min(count, components.count), degrees.size());
  for (Index j = 0; j < degrees.size(); ++j) {
    const Index component = components.of_node[j];
    if (component >= 0 && component < count) vectors(component, j) = std::sqrt(degrees[j]);
  }
  vectors.rowwise().normalize();
  return vectors;
}

template <class Graph>
EigenRows embed(const Graph& graph, Index count, bool self_loops) {
  const Index n = graph.cols();
  const Vector degrees = degrees_of(graph, self_loops);
  const Components components = connected_components(graph);
  Matrix known = component_vectors(components, degrees, count);
  if (components.count >= count) return {Vector::Ones(count), std::move(known)};

  const Vector scales =
      (components.of_node.array() >= 0).select(degrees.cwiseSqrt().cwiseInverse(), 0);
  const auto a = normalise(graph, scales, self_loops);
  const SymmetricOperator times_a = operator_of(a);
  constexpr bool kIsSparse = std::is_same_v<Graph, SparseView>;
  const Index block = eigen_block_size(count);
  EigenRows pairs{.values = {}, .vectors = {}, .converged = false};
  // LAPACK's direct solver cannot be interrupted, so it gets only what takes it a moment, and small
  // blocks on which the iteration has failed.
  const bool is_quick = n <= std::max(kQuickSize, block + block / 4);
  const bool is_affordable = is_quick || (n <= 4096 && block < 256);
  if (!is_quick || n > (kIsSparse ? 6 : 16) * block) {
    // Where a direct solver is affordable, the iteration stops once it has cost about as much.
    const Index budget = !is_affordable ? 6000 : kIsSparse ? 2 * n : 3 * n / block;
    // Residuals cannot fall below the rounding of a product.
    const double negligible = std::is_same_v<Graph, ViewOf<float>> ? 0.05 : 1e-7;
    pairs = largest_eigenpairs(times_a, {count, kTolerance, negligible, budget}, known);
  }
  if (!pairs.converged && is_affordable) {
    const Eigenpairs direct = eigh_largest(Matrix(a.template cast<double>()), count);
    pairs = {direct.values, direct.vectors.transpose()};
  }

  // A weakly attached node has entries below the solver's error. One more product rebuilds them
  // from its neighbours', to their relative accuracy.
  Matrix image(count, n);
  times_a.apply(pairs.vectors, {}, image);
  const Index positive = (pairs.values.array() > 0.01).count();
  pairs.vectors.topRows(positive) =
      pairs.values.head(positive).cwiseInverse().asDiagonal() * image.topRows(positive);
  return pairs;
}

}  // namespace

EigenRows spectral_embedding(const AnyView& graph, Index count, bool self_loops) {
  return std::visit([&](const auto& g) { return embed(g, count, self_loops); }, graph);
}

}  // namespace subspan
