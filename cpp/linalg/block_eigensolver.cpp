#include "linalg/block_eigensolver.hpp"

#include <cmath>

#include "linalg/kernels.hpp"
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "linalg/random.hpp"

namespace subspan {
namespace {

void randomise_rows(Matrix& block, Index first_row, std::uint64_t seed) {
  parallel_for(block.cols(), grain(block.rows()), [&](Index j) {
    Random random(seed, j);
    for (Index i = first_row; i < block.rows(); ++i) block(i, j) = random.uniform() - 0.5;
  });
}

// T such that T block has orthonormal rows; directions lost to rounding are left out.
Matrix whitening(const Matrix& block) {
  const Matrix overlap = gram(block.transpose());
  const Vector scale = overlap.diagonal().cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
  const Eigenpairs pairs =
      eigh_above<double>(scale.asDiagonal() * overlap * scale.asDiagonal(), 1e-13 * block.rows());
  return pairs.values.cwiseSqrt().cwiseInverse().asDiagonal() * pairs.vectors.transpose() *
         scale.asDiagonal();
}

// Makes the rows orthonormal to about the square root of the precision, and refills lost ones.
void condition(Matrix& block, Matrix& spare, std::uint64_t seed) {
  const Matrix t = whitening(block);
  multiply<double>(t, block, spare.topRows(t.rows()));
  block.swap(spare);
  if (t.rows() < block.rows()) randomise_rows(block, t.rows(), seed);
}

// A few Lanczos steps tighten the lower bound, which matters for dense graphs: their spectrum
// stops near zero, far above −1.
double estimate_lower_bound(const SymmetricOperator& a) {
  const Index steps = std::min<Index>(12, a.size);
  Matrix vector(1, a.size), image(1, a.size), basis(a.size, steps);
  randomise_rows(vector, 0, 0);
  vector.normalize();
  Matrix tridiagonal = Matrix::Zero(steps, steps);
  double beta = 1;
  Index done = 0;
  for (; done < steps && beta > 1e-14; ++done) {
    if (done > 0) tridiagonal(done, done - 1) = beta;
    basis.col(done) = vector.transpose();
    a.apply(vector, {}, image);
    tridiagonal(done, done) = image.cwiseProduct(vector).sum();
    // Against the whole basis, twice, or a dominant eigenvalue would return and inflate beta.
    for (int pass = 0; pass < 2; ++pass) {
      const Vector overlaps = basis.leftCols(done + 1).transpose() * image.row(0).transpose();
      image.row(0).transpose().noalias() -= basis.leftCols(done + 1) * overlaps;
    }
    beta = image.norm();
    vector = image / std::max(beta, 1e-300);
  }
  return std::max(a.lower_bound,
                  eigh(tridiagonal.topLeftCorner(done, done)).values[done - 1] - beta);
}

// Takes the directions of the orthonormal rows of `locked` out of the block.
void deflate(Matrix& block, const Matrix& locked) {
  if (locked.rows() > 0) multiply<double>(product(block, locked.transpose()), locked, block, -1, 1);
}

}  // namespace

SymmetricOperator sparse_operator(const SparseView& a, double lower_bound) {
  const auto apply = [a](const Matrix& block, const ShiftedProduct& step, Matrix& out) {
    parallel_blocks(a.cols(), grain(4 * block.rows()), [&](Block part) {
      for (Index j = part.begin; j < part.end(); ++j) {
        times_sparse_column(block, a, j, step.keep / step.scale, out.col(j).data());
      }
      auto columns = out.middleCols(part.begin, part.size);
      columns = step.scale * (columns - step.shift * block.middleCols(part.begin, part.size));
    });
  };
  return {a.cols(), lower_bound, apply};
}

SymmetricOperator product_operator(Index size, double lower_bound,
                                   std::function<Matrix(const Matrix&)> times) {
  const auto apply = [times](const Matrix& block, const ShiftedProduct& step, Matrix& out) {
    const Matrix image = times(block);
    parallel_for(out.cols(), grain(out.rows()), [&](Index j) {
      if (step.keep == 0) out.col(j).setZero();
      out.col(j) = step.scale * (image.col(j) - step.shift * block.col(j)) + step.keep * out.col(j);
    });
  };
  return {size, lower_bound, apply};
}

Index eigen_block_size(Index count) { return (count + std::max<Index>(count / 4, 4) + 7) / 8 * 8; }

EigenRows largest_eigenpairs(const SymmetricOperator& a, const EigenOptions& options,
                             const Matrix& known) {
  const Index count = options.count, size = eigen_block_size(count);
  double lower = a.lower_bound < 0 ? estimate_lower_bound(a) : a.lower_bound;
  Matrix block = allocate(size, a.size), image = allocate(size, a.size);
  Matrix spare = allocate(size, a.size);
  if (known.size() > 0) block.topRows(known.rows()) = known;
  randomise_rows(block, known.rows(), 1);

  for (Index products = 1;; ++products) {
    // Rayleigh-Ritz. It whitens once more, which restores orthogonality to full precision.
    a.apply(block, {}, image);
    const Matrix t = whitening(block);
    if (t.rows() < size) {
      randomise_rows(block, 0, products + 1);
      continue;
    }
    const Eigenpairs ritz = eigh(t * product(image, block.transpose()) * t.transpose());
    const Matrix rotation = ritz.vectors.transpose() * t;
    for (Matrix* rotated : {&block, &image}) {
      multiply<double>(rotation, *rotated, spare);
      rotated->swap(spare);
    }
    const Vector& theta = ritz.values;

    const Vector residuals =
        parallel_sum<Vector>(a.size, grain(size), Vector::Zero(size), [&](Block part) {
          Vector sum = Vector::Zero(size);
          for (Index j = part.begin; j < part.end(); ++j) {
            sum += (image.col(j) - theta.cwiseProduct(block.col(j))).cwiseAbs2();
          }
          return sum;
        }).cwiseSqrt();
    const double top = std::max(std::abs(theta[0]), 1e-300);
    if (theta[size - 1] < lower)
      lower = std::max(a.lower_bound, 2 * theta[size - 1] - theta[count - 1]);
    const Vector allowed =
        options.tolerance * (theta.array() - lower).min(top).max(options.negligible * top);
    const double excess = residuals.cwiseQuotient(allowed).head(count).maxCoeff();
    // Random vectors have small residuals too, if most of the spectrum is flat.
    const bool is_untried = products == 1 && excess > 1e-3;
    if ((excess <= 1 && !is_untried) || products >= options.max_products) {
      return {theta.head(count), block.topRows(count), excess <= 1};
    }

    // The Chebyshev polynomial of [lower, upper] stays within ±1 there, and beyond it grows by a
    // factor exp(acosh x) for each degree. The degree is what the slowest wanted vector needs, as
    // far as the fastest one does not drown the others in rounding.
    const double upper = std::max(theta[size - 1], lower + 1e-14 * top);
    const double centre = (upper + lower) / 2, radius = (upper - lower) / 2;
    const auto growth = [&](double value) {
      return std::acosh(std::max((value - centre) / radius, 1 + 1e-9));
    };
    const double needed = std::log(4 * excess) / growth(theta[count - 1]);
    const double trusted = std::min(8.0 + double(products), 100.0);
    const double wanted = is_untried ? trusted : std::min(std::ceil(needed), trusted);
    const auto safe = [&](Index i) { return std::log(1e6) / growth(theta[i]); };
    // Eigenvalues that dwarf the others would hold the degree down. Once their vectors are exact
    // enough for the smallest wanted one, they are locked, and projected out at each step.
    Index exact = 0;
    while (exact + 1 < count && residuals[exact] <= allowed[count - 1] && safe(exact) < wanted)
      ++exact;
    const bool is_worth_locking = std::min(safe(exact), wanted) > 3 * safe(0);
    const Matrix locked = block.topRows(is_worth_locking ? exact : 0);
    const Index degree = Index(std::max(1.0, std::min(wanted, safe(locked.rows()))));

    parallel_for(a.size, grain(size),
                 [&](Index j) { image.col(j) = (image.col(j) - centre * block.col(j)) / radius; });
    image.topRows(locked.rows()).setZero();
    block.topRows(locked.rows()).setZero();
    deflate(image, locked);
    for (Index step = 1; step < degree; ++step, ++products) {
      a.apply(image, {2 / radius, centre, -1}, block);
      deflate(block, locked);
      block.swap(image);
    }
    block.swap(image);
    block.topRows(locked.rows()) = locked;
    condition(block, spare, products + 1);
  }
}

}  // namespace subspan
