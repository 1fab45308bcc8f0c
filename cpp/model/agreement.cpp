#include "model/agreement.hpp"

#include "linalg/groups.hpp"
#include "runtime/parallel.hpp"

namespace subspan {

Matrix rand_indices(const ViewOf<int>& partitions) {
  const Index n = partitions.rows(), m = partitions.cols();
  Matrix together(m, m);  // The pairs of samples that two partitions both join.
  parallel_for(m, grain(n * m), [&](Index a) {
    const auto clusters = members_of(partitions.col(a), partitions.col(a).maxCoeff() + 1);
    std::vector<int> seen(partitions.maxCoeff() + 1);
    for (Index b = a; b < m; ++b) {
      Index pairs = 0;
      for (Index c = 0; c < clusters.size(); ++c) {
        const auto members = clusters[c];
        for (const int i : members) pairs += seen[partitions(i, b)]++;
        for (const int i : members) seen[partitions(i, b)] = 0;
      }
      together(a, b) = together(b, a) = double(pairs);
    }
  });
  const double all = std::max(double(n) * double(n - 1) / 2, 1.0);
  return Matrix::NullaryExpr(m, m, [&](Index a, Index b) {
    const double expected = together(a, a) * together(b, b) / all;
    const double room = (together(a, a) + together(b, b)) / 2 - expected;
    return room > 0 ? (together(a, b) - expected) / room : 1;
  });
}

}  // namespace subspan
