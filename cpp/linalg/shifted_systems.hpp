#pragma once

#include "linalg/types.hpp"

namespace subspan {

// Solves z_i (A + shifts[i] I) = b_i for each row i, with A sparse and positive semidefinite and
// the shifts positive. This is a Sylvester equation in the eigenbasis of its other matrix.
Matrix solve_shifted(const SparseView& a, const Vector& shifts, Matrix b);

}  // namespace subspan
