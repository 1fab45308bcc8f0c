#pragma once

#include <cstdint>

#include "linalg/types.hpp"

namespace subspan {

struct KMeansOptions {
  Index clusters;
  Index restarts;
  std::uint64_t seed = 0;
};

struct KMeans {
  Indices labels;
  Matrix centres;
  double cost;  // Σ weight ‖x − its centre‖²
};

// The best of several runs of Lloyd's iteration on the columns, which have positive `weights`, or
// equal ones if that is empty. A cluster is empty only if there are too few distinct points.
template <class T>
KMeans kmeans(const ViewOf<T>& points, const Vector& weights, const KMeansOptions& options);

// Clusters the directions of an embedding's columns: k-means on the unit columns. Zero columns have
// no direction, and join the largest cluster.
Indices cluster_directions(const View& embedding, const KMeansOptions& options);

}  // namespace subspan
