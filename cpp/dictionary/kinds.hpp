// The implementations among which `make_dictionary` chooses.
#pragma once

#include "dictionary/dictionary.hpp"

namespace subspan {

// Looks everything up in XᵀX.
std::unique_ptr<Dictionary> gram_dictionary(Matrix gram);

// Screens with a float32 XᵀX, and leaves the exact inner products to another dictionary.
std::unique_ptr<Dictionary> rounded_gram_dictionary(MatrixOf<float> gram,
                                                    std::unique_ptr<Dictionary> exact);

// Screens by a float32 product with the residuals.
template <class T>
std::unique_ptr<Dictionary> dense_dictionary(const ViewOf<T>& x);

std::unique_ptr<Dictionary> sparse_dictionary(Sparse x);

}  // namespace subspan
