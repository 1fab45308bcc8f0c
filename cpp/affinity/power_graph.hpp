// Graphs whose weights are a power of the inner products between vectors, one for each sample.
#pragma once

#include "linalg/coefficients.hpp"

namespace subspan {

struct PowerOptions {
  double exponent = 1;
  bool clip = false;    // Negative inner products count as zero, not by their magnitude.
  Index neighbors = 0;  // If positive, a sparse graph of each sample's largest weights.
};

// W = |atomsᵀ codes|^exponent, for factors whose product is symmetric.
template <class T>
AnyMatrix power_graph(const FactoredView<T>& inner, const PowerOptions& options);

// W = |VᵀV|^exponent for sparse vectors.
Sparse power_graph(const Sparse& vectors, const PowerOptions& options);

// 1/v, and 0 where v is 0.
inline Vector reciprocal_or_zero(const Vector& values) {
  return (values.array() > 0).select(values.cwiseInverse(), 0);
}

}  // namespace subspan
