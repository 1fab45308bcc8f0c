// SVDM: with C = UΣVᵀ, the rows of UΣ^½ (or VΣ^½) are scaled to unit length, and W is a power of
// their inner products.
#pragma once

#include "affinity/power_graph.hpp"

namespace subspan {

struct SvdmOptions {
  PowerOptions power;
  Index max_rank;
  bool right_side = false;  // V instead of U.
};

struct SvdmGraph {
  AnyMatrix graph;
  bool converged;  // Whether the singular vectors met their tolerance.
};

SvdmGraph svd_affinity(const Coefficients& c, const SvdmOptions& options);

}  // namespace subspan
