#include "mixture/nearest.hpp"

#include "linalg/products.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// The products of this many samples and vectors stay in the second-level cache.
constexpr Index kSamples = 256, kVectors = 384;

// `products` has a column for each of the part's vectors, and a row for each sample.
template <class T>
void part_misfits(const T* products, Index n, Index count, const double* offsets, const T* squares,
                  T* misfits) {
  vectorised([=](auto) SUBSPAN_INLINE {
#pragma omp simd
    for (Index i = 0; i < n; ++i) misfits[i] = squares[i] - 2 * products[i] + T(offsets[0]);
    for (Index k = 1; k < count; ++k) {
      const T *column = products + k * n, offset = T(offsets[k]);
#pragma omp simd
      for (Index i = 0; i < n; ++i) misfits[i] -= (column[i] - offset) * (column[i] - offset);
    }
  });
}

}  // namespace

template <class T>
NearestParts nearest_parts(const ViewOf<T>& x, const PackedParts<T>& parts, Index n_clusters) {
  NearestParts out{Matrix::Constant(n_clusters, x.cols(), -kInfinity),
                   Matrix::Constant(n_clusters, x.cols(), kInfinity), Indices::Zero(x.cols())};
  const Indices& starts = parts.starts;
  parallel_blocks(x.cols(), kSamples, [&](Block block) {
    const auto samples = x.middleCols(block.begin, block.size);
    const VectorOf<T> squares = samples.colwise().squaredNorm();
    VectorOf<T> misfits(block.size);
    Vector best = Vector::Constant(block.size, -kInfinity);
    MatrixOf<T> products;
    for (Index first = 0, last = 0; first < parts.clusters.size(); first = last, poll()) {
      while (last < parts.clusters.size() && starts[last] - starts[first] < kVectors) ++last;
      const auto vectors = parts.vectors.middleCols(starts[first], starts[last] - starts[first]);
      products.resize(block.size, vectors.cols());
      if (block.size == 1) {  // A matrix product would spend its time in packing the vectors.
        products.row(0).noalias() = samples.col(0).transpose() * vectors;
      } else {
        multiply<T>(samples.transpose(), vectors, products);
      }
      for (Index p = first; p < last; ++p) {
        part_misfits(&products(0, starts[p] - starts[first]), block.size, starts[p + 1] - starts[p],
                     parts.offsets.data() + starts[p], squares.data(), misfits.data());
        for (Index i = 0, c = parts.clusters[p]; i < block.size; ++i) {
          const Index j = block.begin + i;
          const double misfit = std::max(double(misfits[i]), 0.0);
          const double score = parts.constants[p] - parts.precisions[p] * misfit / 2;
          out.misfits(c, j) = std::min(out.misfits(c, j), misfit);
          out.log_densities(c, j) = std::max(out.log_densities(c, j), score);
          out.parts[j] = score > best[i] ? int(p) : out.parts[j];
          best[i] = std::max(best[i], score);
        }
      }
    }
  });
  return out;
}

template NearestParts nearest_parts(const ViewOf<float>&, const PackedParts<float>&, Index);
template NearestParts nearest_parts(const View&, const PackedParts<double>&, Index);

}  // namespace subspan
