#include "data/axes.hpp"

#include "data/lengths.hpp"
#include "linalg/kernels.hpp"
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "linalg/random.hpp"

namespace subspan {
namespace {

using Floats = MatrixOf<float>;
using SparseFloats = Eigen::SparseMatrix<float>;

// Sparse data, such as text, has a flat spectrum, on which the iteration is slower.
constexpr int kDensePasses = 1, kSparsePasses = 3;
// Below this share of the largest variance, a float32 product holds only rounding.
constexpr double kLeastVariance = 1e-11;

template <class T>
Floats placed(const ViewOf<T>& x, Index begin, Index size, const Placement& placement) {
  Floats out = allocate<float>(x.rows(), size);
  const double scale = 1 / placement.unit;
  parallel_for(size, grain(x.rows()), [&](Index j) {
    const auto sample = x.col(begin + j).template cast<double>();
    out.col(j) = (sample * scale - placement.centre).template cast<float>();
    if (out.col(j).norm() <= placement.limit) return;
    const auto offset = sample - placement.unit * placement.centre;
    const double length = safe_norm(offset);
    if (length == 0) return;
    out.col(j) = (offset / length * tamed(length * scale, placement.limit)).template cast<float>();
  });
  return out;
}

// Sparse samples are tamed about the origin, and their centre is taken off the products.
SparseFloats placed(const SparseView& x, const Placement& placement) {
  SparseFloats out = x.cast<float>();
  const double limit = placement.limit + placement.centre.norm();
  parallel_for(x.cols(), 512, [&](Index j) {
    const auto values = entries_of(x, j);
    const double length = std::max(safe_norm(values), 1e-300);
    Eigen::Map<VectorOf<float>>(out.valuePtr() + out.outerIndexPtr()[j], values.size()) =
        (values / length * tamed(length / placement.unit, limit)).cast<float>();
  });
  return out;
}

// A B − shift weightsᵀ
Floats times_shifted(const ViewOf<float>& a, const SparseFloats& b, const VectorOf<float>& shift,
                     const VectorOf<float>& weights) {
  Floats out = allocate<float>(a.rows(), b.cols());
  parallel_for(b.cols(), 64, [&](Index j) {
    out.col(j) = -weights[j] * shift;
    times_sparse_column(a, b, j, 1.f, out.col(j).data());
  });
  return out;
}

// Orthonormal rows that span those of the block, but for directions that are only rounding.
Floats orthonormal_rows(const Floats& block) {
  Matrix rows = block.cast<double>();
  const Matrix overlap = gram(rows.transpose());
  if (semidefinite_factor(overlap, kLeastVariance).cols() == rows.rows()) {
    Cholesky(overlap, 0).solve_lower_in_place(rows);
    return rows.cast<float>();
  }
  const Eigenpairs pairs = eigh_above(overlap, kLeastVariance * overlap.diagonal().maxCoeff());
  const Matrix whiten = pairs.vectors * pairs.values.cwiseSqrt().cwiseInverse().asDiagonal();
  return product(whiten.transpose(), rows).cast<float>();
}

// With Y the placed samples, to_samples(B) is B Y and to_features(B) is B Yᵀ.
template <class ToSamples, class ToFeatures>
Matrix iterate_axes(Index d, Index n, Index count, int passes, ToSamples to_samples,
                    ToFeatures to_features) {
  if (d <= count) return Matrix::Identity(d, d);
  Floats mix = Floats::Identity(std::min(n, count), n);
  parallel_for(n > count ? n : 0, grain(count), [&](Index j) {
    Random random(0, j);
    for (float& value : mix.col(j)) value = float(random.uniform() - 0.5);
  });
  Floats axes = orthonormal_rows(to_features(mix));
  // With hardly more samples than axes, the random mix already spans nearly all of them.
  for (int pass = 0; pass < passes && 2 * n > 3 * count && axes.rows() == count; ++pass) {
    // Scaling the rows between the two products keeps weak directions above rounding.
    Floats scores = to_samples(axes);
    const Vector scales = row_squares(scores).cwiseMax(1e-60).cwiseSqrt().cwiseInverse();
    scores = scales.cast<float>().asDiagonal() * scores;
    axes = orthonormal_rows(to_features(scores));
  }
  return axes.transpose().cast<double>();
}

template <class T>
Matrix axes_of(const ViewOf<T>& x, const Placement& placement, Index count) {
  const Floats y = placed(x, 0, x.cols(), placement);
  return iterate_axes(
      y.rows(), y.cols(), count, kDensePasses,
      [&](const Floats& block) { return product(block, y); },
      [&](const Floats& block) { return product(block, y.transpose()); });
}

Matrix axes_of(const SparseView& x, const Placement& placement, Index count) {
  const SparseFloats y = placed(x, placement), transposed = y.transpose();
  const VectorOf<float> centre = placement.centre.cast<float>();
  const VectorOf<float> ones = VectorOf<float>::Ones(x.cols());
  return iterate_axes(
      y.rows(), y.cols(), count, kSparsePasses,
      [&](const Floats& block) { return times_shifted(view(block), y, block * centre, ones); },
      [&](const Floats& block) {
        return times_shifted(view(block), transposed, block * ones, centre);
      });
}

template <class T>
Coordinates coordinates_of(const ViewOf<T>& x, const Placement& placement,
                           const ViewOf<float>& axes) {
  Coordinates out{allocate<float>(axes.rows(), x.cols()), VectorOf<float>(x.cols())};
  parallel_blocks(x.cols(), 256, [&](Block block) {
    const Floats y = placed(x, block.begin, block.size, placement);
    // For one sample, a matrix product would spend its time in packing many axes.
    if (block.size == 1 && axes.size() > 4096) {
      out.values.col(block.begin).noalias() = axes * y.col(0);
    } else {
      multiply<float>(axes, y, out.values.middleCols(block.begin, block.size));
    }
    out.remainders.segment(block.begin, block.size) = y.colwise().squaredNorm();
  });
  return out;
}

Coordinates coordinates_of(const SparseView& x, const Placement& placement,
                           const ViewOf<float>& axes) {
  const SparseFloats y = placed(x, placement);
  const VectorOf<float> centre = placement.centre.cast<float>();
  Coordinates out{times_shifted(axes, y, axes * centre, VectorOf<float>::Ones(x.cols())),
                  VectorOf<float>::Constant(x.cols(), centre.squaredNorm())};
  for (Index j = 0; j < x.cols(); ++j) {
    out.remainders[j] += y.col(j).squaredNorm() - 2 * y.col(j).dot(centre);
  }
  return out;
}

}  // namespace

Matrix leading_axes(const AnyView& x, const Placement& placement, Index count) {
  return std::visit([&](const auto& matrix) { return axes_of(matrix, placement, count); }, x);
}

Coordinates project(const AnyView& x, const Placement& placement, const ViewOf<float>& axes) {
  Coordinates out =
      std::visit([&](const auto& matrix) { return coordinates_of(matrix, placement, axes); }, x);
  // So far the remainders hold whole squared lengths. A share of 1e-6 of those is rounding.
  out.remainders = ((1 - 1e-6f) * out.remainders - out.values.colwise().squaredNorm().transpose())
                       .cwiseMax(0)
                       .cwiseSqrt();
  return out;
}

}  // namespace subspan
