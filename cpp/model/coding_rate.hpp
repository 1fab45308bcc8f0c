#pragma once

#include "linalg/types.hpp"

namespace subspan {

// For each precision ε, the mean over the samples of log det(I + S / ε), where S is the second
// moment of the sample's cluster. That is the cost of coding the samples to within ε, cluster by
// cluster (Ma, Derksen, Hong and Wright).
Vector coding_rates(const View& x, const Indices& labels, const Vector& precisions);

}  // namespace subspan
