// Changes the samples' lengths: to one, or so that no far sample outweighs all the others.
#pragma once

#include <cmath>

#include "linalg/types.hpp"

namespace subspan {

// Each sample at unit length, whatever its magnitude. Empty samples stay empty.
AnyMatrix unit_samples(const AnyView& x);

// What a distance beyond `limit` shrinks to: it keeps its order, but stays below twice the limit.
inline double tamed(double distance, double limit) {
  return distance > limit ? limit * (2 - limit / distance) : distance;
}

// A copy whose samples are tamed about the centre, or about the origin if x is sparse.
AnyMatrix tame_samples(const AnyView& x, const Vector& centre, double limit);

// A vector's length, which neither overflows nor vanishes unless the result does.
template <class V>
double safe_norm(const V& values) {
  const double squares = values.template cast<double>().squaredNorm();
  if (squares > 1e-280 && squares < 1e280) return std::sqrt(squares);
  const double peak = values.size() > 0 ? double(values.cwiseAbs().maxCoeff()) : 0;
  if (peak == 0) return 0;
  return std::min(peak * (values.template cast<double>() / peak).norm(), 1.7e308);
}

}  // namespace subspan
