// The largest entries of a product of two factors, found without storing the product.
#pragma once

#include "linalg/coefficients.hpp"
#include "linalg/top_k.hpp"

namespace subspan {

// `top_k` of atomsᵀ codes. The entries are ranked in float32, and those that are kept, with a few
// to spare, are worked out again in T.
template <class T>
Sparse largest_products(const FactoredView<T>& c, const Selection& selection, bool skip_diagonal);

}  // namespace subspan
