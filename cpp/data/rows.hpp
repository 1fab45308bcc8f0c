// One pass over the samples, whose results do not depend on their type or storage.
#pragma once

#include <cstdint>

#include "linalg/types.hpp"

namespace subspan {

struct Summaries {
  VectorOf<std::uint64_t> hashes;  // Equal for equal samples. Zero for an empty one.
  Vector keys;                     // The projection on a fixed, pseudo-random direction.
  Vector peaks;                    // The largest magnitude.
};

Summaries summarise(const AnyView& x);

// Each sample at unit length, whatever its magnitude. Empty samples stay empty.
AnyMatrix unit_samples(const AnyView& x);

// Where most samples lie. A sample is far if its distance exceeds 20 times the upper quartile.
struct Bulk {
  Vector centre;     // The mean of the samples that are not far.
  double spread;     // Their mean squared distance from each other.
  double radius;     // The upper quartile of the distances.
  Vector distances;  // From the centre.
};

inline constexpr double kFar = 20;

// The bulk of x / unit. The unit must bring a typical sample into a range that can be squared.
Bulk find_bulk(const AnyView& x, double unit);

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
