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

}  // namespace subspan
