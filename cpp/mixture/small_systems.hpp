// Many small positive definite systems at once, with one system in each vector lane.
#pragma once

#include "mixture/packing.hpp"

namespace subspan {

enum class Solve {
  kDensity,  // Only the return value.
  kMean,     // b becomes m = A⁻¹b.
  kMoments,  // And A becomes A⁻¹ + m mᵀ.
};

// Row i of `a` is a packed matrix A, and row i of `b` a vector. The result is bᵀA⁻¹b − log det A
// for each. N(A⁻¹b, A⁻¹) is the posterior of a linear model, and that is twice its log evidence, up
// to terms without A and b.
Vector solve_small_systems(Eigen::Ref<Matrix> a, Eigen::Ref<Matrix> b, Solve wanted);

}  // namespace subspan
