#include "affinity/snn.hpp"

#include "affinity/power_graph.hpp"
#include "affinity/symmetric.hpp"

namespace subspan {

Sparse shared_neighbour_affinity(const SparseView& kept, Index neighbors) {
  Sparse ties = scaled_affinity(kept, ColumnScale::kL1);
  Vector own = Vector::Zero(ties.cols());
  for (Index j = 0; j < ties.cols(); ++j) {
    for (Sparse::InnerIterator tie(ties, j); tie; ++tie) own[j] = std::max(own[j], tie.value());
  }
  ties += Sparse(own.asDiagonal());
  const Vector lengths = (ties.cwiseAbs2() * Vector::Ones(ties.cols())).cwiseSqrt();
  ties = ties * reciprocal_or_zero(lengths).asDiagonal();
  return power_graph(ties, {.exponent = 2, .neighbors = neighbors, .scale = ColumnScale::kL1});
}

}  // namespace subspan
