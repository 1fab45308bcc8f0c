// The correntropy loss 1 − exp(−e²/2σ²), which stops growing for gross errors, and its
// half-quadratic weights exp(−e²/2σ²).
#pragma once

#include "linalg/types.hpp"

namespace subspan {

// Writes the weights of `length` errors, and returns the loss times 2σ², which is Σe² while the
// errors are small.
double correntropy(const double* errors, Index length, double variance, double* weights);

// The mean squared entry, kept above rounding for data of unit mean squared column length.
double mean_square(const Matrix& errors);

}  // namespace subspan
