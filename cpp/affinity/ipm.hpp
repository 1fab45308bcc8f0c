// IPM: W_ij = |c_iᵀc_j / (s_i s_j)|^α.
#pragma once

#include "affinity/power_graph.hpp"

namespace subspan {

// s is `norms`, or if that is empty the norms of C's columns, which makes the ratio a cosine.
AnyMatrix inner_product_affinity(const Coefficients& c, const Vector& norms,
                                 const PowerOptions& options);

}  // namespace subspan
