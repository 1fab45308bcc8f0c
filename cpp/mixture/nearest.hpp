// Scores whole samples under a mixture of low-rank Gaussians, with one product for all its parts.
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// Part p has the columns starts[p] to starts[p + 1] of `vectors`: its centre, and then its
// orthogonal directions, each of length √(variance / (variance + noise)). With u = x − centre,
//   misfit = ‖u‖² − Σ (direction · u)²  and  log density = constant − precision misfit / 2.
// The offsets are each column's product with its centre.
template <class T>
struct PackedParts {
  ViewOf<T> vectors;
  Vector offsets;
  Indices starts, clusters;
  Vector constants, precisions;
};

// Column i is of sample i, and row c of cluster c.
struct NearestParts {
  Matrix log_densities;  // Of the cluster's likeliest part.
  Matrix misfits;        // The least of its parts'.
  Indices parts;         // The likeliest of all.
};

template <class T>
NearestParts nearest_parts(const ViewOf<T>& x, const PackedParts<T>& parts, Index n_clusters);

}  // namespace subspan
