// Approximate principal axes, and the samples' coordinates on them. Both work in float32 on the
// samples' offsets from a centre, so a large common offset costs no precision.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// A sample x is placed at x / unit − centre, and tamed if that is longer than `limit`.
struct Placement {
  double unit;
  Vector centre;
  double limit;
};

// Orthonormal columns whose span is near that of the leading principal axes, by subspace iteration.
// There are at most `count`. The span is exact if the samples' rank is no more than that.
Matrix leading_axes(const AnyView& x, const Placement& placement, Index count);

struct Coordinates {
  MatrixOf<float> values;
  VectorOf<float> remainders;  // The length of what the axes leave out.
};

// The axes are the rows of `axes`.
Coordinates project(const AnyView& x, const Placement& placement, const ViewOf<float>& axes);

}  // namespace subspan
