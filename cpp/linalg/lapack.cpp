#include "linalg/lapack.hpp"

#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "linalg/products.hpp"

// Fortran's hidden string lengths are passed too; C implementations ignore them.
extern "C" {
using Length = std::size_t;
void dsytrd_(const char*, const int*, double*, const int*, double*, double*, double*, double*,
             const int*, int*, Length);
void dstedc_(const char*, const int*, double*, double*, double*, const int*, double*, const int*,
             int*, const int*, int*, Length);
void dormtr_(const char*, const char*, const char*, const int*, const int*, double*, const int*,
             const double*, double*, const int*, double*, const int*, int*, Length, Length, Length);
void ssytrd_(const char*, const int*, float*, const int*, float*, float*, float*, float*,
             const int*, int*, Length);
void sstedc_(const char*, const int*, float*, float*, float*, const int*, float*, const int*, int*,
             const int*, int*, Length);
void sormtr_(const char*, const char*, const char*, const int*, const int*, float*, const int*,
             const float*, float*, const int*, float*, const int*, int*, Length, Length, Length);
void dpotrf_(const char*, const int*, double*, const int*, int*, Length);
void dpstrf_(const char*, const int*, double*, const int*, int*, int*, const double*, double*, int*,
             Length);
}

namespace subspan {
namespace {

double cube(Index n) { return double(n) * double(n) * double(n); }

void check(int info, const char* routine) {
  if (info == 0) return;
  throw std::domain_error(std::string("LAPACK's ") + routine + " failed with code " +
                          std::to_string(info) + "; the data or a parameter is too extreme");
}

template <class T>
auto* for_type(auto* for_float, auto* for_double) {
  return std::get<std::is_same_v<T, double>>(std::pair{for_float, for_double});
}

// The three steps of syevd, taken apart so that only the wanted eigenvectors are transformed back.
// is_wanted(position, value) is asked of each eigenvalue, in falling order.
template <class T, class Wanted>
Eigenpairs eigh_some(MatrixOf<T> a, Wanted is_wanted) {
  const int n = blas_int(a.rows());
  if (n == 0) return {};
  int info = 0;
  VectorOf<T> diagonal(n), off_diagonal(n), reflectors(n);
  const int work_size = blas_int(Index{n} * n + 64 * Index{n} + 4160);
  const int integer_size = 3 + 5 * n;
  MatrixOf<T> work = allocate<T>(work_size, 1);
  std::vector<int> integers(integer_size);
  with_threaded_blas(4 * cube(n), [&] {
    for_type<T>(ssytrd_, dsytrd_)("L", &n, a.data(), &n, diagonal.data(), off_diagonal.data(),
                                  reflectors.data(), work.data(), &work_size, &info, 1);
  });
  check(info, "sytrd");
  if (!diagonal.allFinite()) throw std::domain_error("the data's magnitude overflows float64");
  MatrixOf<T> z = allocate<T>(n, n);
  with_threaded_blas(2 * cube(n), [&] {
    for_type<T>(sstedc_, dstedc_)("I", &n, diagonal.data(), off_diagonal.data(), z.data(), &n,
                                  work.data(), &work_size, integers.data(), &integer_size, &info,
                                  1);
  });
  check(info, "stedc");
  const Vector values = diagonal.reverse().template cast<double>();
  std::vector<Index> kept;
  for (Index i = 0; i < n; ++i) {
    if (is_wanted(i, values[i])) kept.push_back(i);
  }
  MatrixOf<T> vectors = z.rowwise().reverse()(Eigen::all, kept);
  const int count = blas_int(vectors.cols());
  // ormtr changes its reflectors while it runs, so it is one call, not one for each thread.
  with_threaded_blas(2.0 * n * n * count, [&] {
    for_type<T>(sormtr_, dormtr_)("L", "L", "N", &n, &count, a.data(), &n, reflectors.data(),
                                  vectors.data(), &n, work.data(), &work_size, &info, 1, 1, 1);
  });
  check(info, "ormtr");
  if constexpr (std::is_same_v<T, double>) {
    return {values(kept), std::move(vectors)};
  } else {
    return {values(kept), vectors.template cast<double>()};
  }
}

}  // namespace

int blas_int(Index value) {
  if (value > std::numeric_limits<int>::max()) {
    throw std::length_error("a matrix is too large for the 32-bit integers of BLAS and LAPACK");
  }
  return static_cast<int>(value);
}

Eigenpairs eigh(Matrix symmetric) {
  const Index n = symmetric.rows();
  return eigh_largest(std::move(symmetric), n);
}

Eigenpairs eigh_largest(Matrix symmetric, Index count) {
  return eigh_some(std::move(symmetric), [=](Index position, double) { return position < count; });
}

Eigenpairs eigh_beyond(Matrix symmetric, double floor) {
  return eigh_some(std::move(symmetric),
                   [=](Index, double value) { return std::abs(value) > floor; });
}

template <class T>
Eigenpairs eigh_above(MatrixOf<T> symmetric, double floor) {
  return eigh_some(std::move(symmetric), [=](Index, double value) { return value > floor; });
}

template Eigenpairs eigh_above(Matrix, double);
template Eigenpairs eigh_above(MatrixOf<float>, double);

Cholesky::Cholesky(Matrix semidefinite, double ridge) : lower_(std::move(semidefinite)) {
  lower_.diagonal().array() += ridge;
  const int n = blas_int(lower_.rows());
  int info = 0;
  if (n > 0)
    with_threaded_blas(cube(n) / 3, [&] { dpotrf_("L", &n, lower_.data(), &n, &info, 1); });
  if (info != 0 || !lower_.diagonal().allFinite()) {
    throw std::domain_error(
        "the regularised system is singular in float64: the regularisation is too weak for the "
        "scale of the data");
  }
}

void Cholesky::solve_lower_in_place(Eigen::Ref<Matrix> b) const {
  parallel_blocks(b.cols(), 128, [&](Block block) {
    lower_.triangularView<Eigen::Lower>().solveInPlace(b.middleCols(block.begin, block.size));
  });
}

Matrix Cholesky::solve(Matrix b) const {
  solve_lower_in_place(b);
  parallel_blocks(b.cols(), 128, [&](Block block) {
    lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(
        b.middleCols(block.begin, block.size));
  });
  return b;
}

MatrixOf<float> Cholesky::solve_narrow(MatrixOf<float> b) const {
  // Substitution by panels of rows. With the diagonal blocks inverted, every step is a product.
  constexpr Index kPanel = 64;
  const Index n = lower_.rows();
  MatrixOf<float> l = lower_.cast<float>();
  for (Index first = 0; first < n; first += kPanel) {
    const Index size = std::min(kPanel, n - first);
    Matrix inverse = Matrix::Identity(size, size);
    lower_.block(first, first, size, size).triangularView<Eigen::Lower>().solveInPlace(inverse);
    l.block(first, first, size, size) = inverse.cast<float>();
  }
  parallel_blocks(b.cols(), 320, [&](Block block) {
    auto columns = b.middleCols(block.begin, block.size);
    const auto substitute = [&](Operand<float> factor, Index first, Index known, Index count) {
      const Index size = std::min(kPanel, n - first);
      MatrixOf<float> rest = columns.middleRows(first, size);
      multiply<float>(factor.block(first, known, size, count), columns.middleRows(known, count),
                      rest, -1, 1);
      multiply<float>(factor.block(first, first, size, size), rest,
                      columns.middleRows(first, size));
    };
    for (Index first = 0; first < n; first += kPanel) substitute(l, first, 0, first);
    for (Index first = (n - 1) / kPanel * kPanel; first >= 0; first -= kPanel) {
      const Index known = std::min(first + kPanel, n);
      substitute(l.transpose(), first, known, n - known);
    }
  });
  return b;
}

Matrix Cholesky::inverse() const {
  // From row j down, column j of A⁻¹ depends on the trailing block of L alone.
  const Index n = lower_.rows();
  Matrix inverse = allocate(n, n);
  parallel_blocks(n, 96, [&](Block block) {
    const Index tail = n - block.begin;
    const auto trailing = lower_.bottomRightCorner(tail, tail);
    auto columns = inverse.block(block.begin, block.begin, tail, block.size);
    columns.setIdentity();
    trailing.triangularView<Eigen::Lower>().solveInPlace(columns);
    trailing.transpose().triangularView<Eigen::Upper>().solveInPlace(columns);
  });
  mirror_lower(inverse);
  return inverse;
}

Matrix semidefinite_factor(Matrix a, double tolerance) {
  const int n = blas_int(a.rows());
  if (n == 0) return a;
  const double stop = tolerance * a.diagonal().maxCoeff();
  std::vector<int> pivots(n);
  Vector work(2 * n);
  int rank = 0, info = 0;
  with_threaded_blas(cube(n) / 3, [&] {
    dpstrf_("L", &n, a.data(), &n, pivots.data(), &rank, &stop, work.data(), &info, 1);
  });
  check(std::min(info, 0), "dpstrf");  // 1 only says that the rank is below n.
  Matrix factor = Matrix::Zero(n, rank);
  for (Index j = 0; j < rank; ++j) {
    for (Index i = j; i < n; ++i) factor(pivots[i] - 1, j) = a(i, j);
  }
  return factor;
}

}  // namespace subspan
