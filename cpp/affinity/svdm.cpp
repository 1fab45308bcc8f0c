#include "affinity/svdm.hpp"

#include <utility>

#include "linalg/block_eigensolver.hpp"
#include "linalg/kernels.hpp"
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "linalg/svd.hpp"

// Each `left_pairs` gives the leading eigenpairs of CCᵀ, which are Σ² and Uᵀ. They work in float64:
// in a float32 Gram matrix, rounding would pass the cut.
namespace subspan {
namespace {

constexpr double kSingularCut = 1e-4;
// Far enough below the squared cut that what pivoting leaves out cannot reach it.
constexpr double kPivotCut = 1e-14;
constexpr double kHugeDiagonal = 100;

// The eigenpairs of FᵀF.
EigenRows factor_pairs(const Matrix& f, Index max_rank) {
  RowSpace space = row_space(view(f), max_rank);
  return {space.values.cwiseAbs2(), std::move(space.vt)};
}

EigenRows iterate(Index n, Index max_rank, std::function<Matrix(const Matrix&)> times) {
  return largest_eigenpairs(
      product_operator(n, 0, std::move(times)),
      {.count = max_rank, .tolerance = 1e-5, .negligible = kSingularCut * kSingularCut});
}

// The eigenpairs of a dense CCᵀ.
EigenRows gram_pairs(Matrix outer, Index max_rank) {
  const Index n = outer.rows();
  // A spread of 256 columns shows a low rank, and then pivoting finds it at a fraction of the cost.
  const auto probe = Eigen::seq(0, n - 1, block_count(n, 256));
  const Matrix sample = outer(probe, probe);
  if (semidefinite_factor(sample, kPivotCut).cols() < sample.cols() * 9 / 10) {
    return factor_pairs(semidefinite_factor(std::move(outer), kPivotCut).transpose(), max_rank);
  }
  if (n > 16 * eigen_block_size(max_rank)) {
    return iterate(n, max_rank, [&](const Matrix& block) { return product(block, outer); });
  }
  const Eigenpairs pairs = eigh_largest(std::move(outer), max_rank);
  return {pairs.values, pairs.vectors.transpose()};
}

template <class T>
EigenRows left_pairs(const ViewOf<T>& c, const SvdmOptions& options) {
  if constexpr (std::is_same_v<T, double>) {
    return gram_pairs(options.right_side ? gram(c) : gram(c.transpose()), options.max_rank);
  } else {
    return left_pairs(view(evaluate(c.template cast<double>())), options);
  }
}

EigenRows left_pairs(const SparseView& given, const SvdmOptions& options) {
  Sparse c = given, transposed = given.transpose();
  if (options.right_side) c.swap(transposed);
  if (c.cols() <= 6 * eigen_block_size(options.max_rank)) {
    return gram_pairs(times_sparse(view(Matrix(c)), view(transposed)), options.max_rank);
  }
  return iterate(c.cols(), options.max_rank, [&](const Matrix& block) {
    return times_sparse(view(times_sparse(view(block), view(c))), view(transposed));
  });
}

// Taking a huge diagonal entry off each product would leave only rounding. So the column of each
// such sample is worked out once, and becomes a factor of its own.
void split_off_huge_diagonal(Matrix& atoms, Matrix& codes) {
  const Vector diagonal = factor_diagonal<double>({view(atoms), view(codes)});
  std::vector<Index> huge;
  for (Index j = 0; j < diagonal.size(); ++j) {
    if (std::abs(diagonal[j]) > kHugeDiagonal) huge.push_back(j);
  }
  const Index rank = atoms.rows(), count = std::ssize(huge);
  if (count == 0 || count > rank) return;
  atoms.conservativeResize(rank + count, Eigen::NoChange);
  codes.conservativeResize(rank + count, Eigen::NoChange);
  codes.bottomRows(count).setZero();
  for (Index i = 0; i < count; ++i) {
    atoms.row(rank + i) = codes.col(huge[i]).head(rank).transpose() * atoms.topRows(rank);
    atoms(rank + i, huge[i]) = 0;
    codes.col(huge[i]) = Vector::Unit(rank + count, rank + i);
  }
}

template <class T>
EigenRows left_pairs(const FactoredView<T>& c, const SvdmOptions& options) {
  Matrix atoms = c.atoms.template cast<double>(), codes = c.codes.template cast<double>();
  if (c.zero_diagonal) split_off_huge_diagonal(atoms, codes);
  if (options.right_side) atoms.swap(codes);
  if (!c.zero_diagonal) {
    // CCᵀ = Aᵀ(BBᵀ)A = (FᵀA)ᵀ(FᵀA), where BBᵀ = FFᵀ.
    const Matrix f = semidefinite_factor(gram(codes.transpose()), kPivotCut);
    return factor_pairs(product(f.transpose(), atoms), options.max_rank);
  }
  const Index n = codes.cols();
  if (n <= 8 * eigen_block_size(options.max_rank)) {
    const Matrix dense = to_dense<double>({view(atoms), view(codes), true});
    return gram_pairs(gram(dense.transpose()), options.max_rank);
  }
  const Vector diagonal = factor_diagonal<double>({view(atoms), view(codes)});
  const auto times = [&](const Matrix& block, const Matrix& a, const Matrix& b) {
    Matrix image = evaluate(block * diagonal.asDiagonal());
    multiply<double>(product(block, a.transpose()), b, image, 1, -1);
    return image;
  };
  return iterate(n, options.max_rank, [&](const Matrix& block) {
    return times(times(block, atoms, codes), codes, atoms);
  });
}

// The columns are the unit rows of UΣ^½.
Matrix unit_embedding(const EigenRows& pairs) {
  const double largest = pairs.values.size() > 0 ? pairs.values[0] : 0;
  const Index rank = (pairs.values.array() > kSingularCut * kSingularCut * largest).count();
  const Vector weights = pairs.values.head(rank).cwiseSqrt().cwiseSqrt();
  const Matrix embedding = weights.asDiagonal() * pairs.vectors.topRows(rank);
  // A sample with no coefficients has only rounding here, which must not become a direction.
  Vector norms = embedding.colwise().norm();
  norms = (norms.array() > 1e-9 * norms.maxCoeff()).select(norms, 0);
  return embedding * reciprocal_or_zero(norms).asDiagonal();
}

}  // namespace

SvdmGraph svd_affinity(const Coefficients& c, const SvdmOptions& options) {
  EigenRows pairs = std::visit([&](const auto& m) { return left_pairs(m, options); }, c);
  const bool converged = pairs.converged;
  const Matrix embedding = unit_embedding(std::exchange(pairs, {}));
  if (std::holds_alternative<ViewOf<float>>(c) || std::holds_alternative<FactoredView<float>>(c)) {
    const MatrixOf<float> narrow = embedding.cast<float>();
    return {power_graph<float>({view(narrow), view(narrow)}, options.power), converged};
  }
  return {power_graph<double>({view(embedding), view(embedding)}, options.power), converged};
}

}  // namespace subspan
