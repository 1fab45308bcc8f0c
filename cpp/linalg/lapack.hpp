// Thin wrappers of LAPACK. Factorisations are in float64 unless they say otherwise.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// Narrows a size to BLAS's 32-bit integer, or throws.
int blas_int(Index value);

// Eigenvalues in falling order, with their eigenvectors as columns.
struct Eigenpairs {
  Vector values;
  Matrix vectors;
};

// All eigenpairs of a symmetric matrix, of which the lower triangle is read.
Eigenpairs eigh(Matrix symmetric);

// The `count` largest eigenpairs.
Eigenpairs eigh_largest(Matrix symmetric, Index count);

// The eigenpairs whose eigenvalues exceed `floor` in magnitude.
Eigenpairs eigh_beyond(Matrix symmetric, double floor);

// The eigenpairs whose eigenvalues exceed `floor`, computed in the type of the matrix.
template <class T>
Eigenpairs eigh_above(MatrixOf<T> symmetric, double floor);

// A = S + ridge I = L Lᵀ, of which the lower triangle is read.
class Cholesky {
 public:
  Cholesky(Matrix semidefinite, double ridge);
  void solve_lower_in_place(Eigen::Ref<Matrix> b) const;  // L⁻¹B
  Matrix solve(Matrix b) const;                           // A⁻¹B
  MatrixOf<float> solve_narrow(MatrixOf<float> b) const;  // The same in float32.
  Matrix inverse() const;
  Vector pivots() const { return lower_.diagonal(); }

 private:
  Matrix lower_;
};

// F with A = F Fᵀ up to `tolerance` times A's largest diagonal entry, and as few columns as
// pivoting finds. It costs n² rank(A).
Matrix semidefinite_factor(Matrix semidefinite, double tolerance);

}  // namespace subspan
