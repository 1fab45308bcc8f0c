// First centres for k-means, chosen among the columns of `points`.
#pragma once

#include "linalg/random.hpp"
#include "linalg/types.hpp"

namespace subspan {

// The pivots of a column-pivoted QR of the unit points times their lengths (Damle, Minden and
// Ying). It needs no seed, and finds every cluster of a nearly ideal embedding, however small.
Matrix pivoted_centres(const Matrix& points, const Vector& lengths, Index clusters);

// Greedy k-means++: each centre is the best of a few draws, in proportion to weight times squared
// distance.
Matrix sampled_centres(const Matrix& points, const Vector& weights, Index clusters, Random random);

}  // namespace subspan
