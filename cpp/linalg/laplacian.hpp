// The Laplacian of a nearest-neighbour graph, and linear systems with it.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// D − W, where W joins two columns if either is among the other's `neighbors` nearest.
Sparse neighbour_laplacian(const View& x, Index neighbors);

// Solves z_i (A + shifts[i] I) = b_i for each row i, with A sparse and positive semidefinite and
// the shifts positive. This is a Sylvester equation in the eigenbasis of its other matrix.
Matrix solve_shifted(const SparseView& a, const Vector& shifts, Matrix b);

}  // namespace subspan
