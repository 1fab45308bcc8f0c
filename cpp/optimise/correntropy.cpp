#include "optimise/correntropy.hpp"

#include <numeric>

#include "linalg/decay.hpp"
#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// The weight of a larger error stays at exp(−200), so that no sum of weights is zero.
constexpr double kLargestExponent = 200;

double weigh(const double* errors, Index length, double scale, double* weights) {
  return vectorised([=](auto) SUBSPAN_INLINE {
    // Whole chunks, of which the last may overlap, since Clang leaves a long scalar remainder.
    constexpr Index kChunk = 8;
    const auto weigh_one = [=](Index i) SUBSPAN_INLINE {
      const double exponent = scale * errors[i] * errors[i];
      weights[i] = decay(exponent < kLargestExponent ? exponent : kLargestExponent, 700);
      return 1 - weights[i];
    };
    double losses[kChunk] = {};
    for (Index i = 0; length < kChunk && i < length; ++i) losses[i] = weigh_one(i);
    for (Index done = 0; length >= kChunk && done < length; done += kChunk) {
      const Index first = std::min(done, length - kChunk);
#pragma omp simd
      for (Index k = 0; k < kChunk; ++k) {
        const double loss = weigh_one(first + k);
        losses[k] += first + k >= done ? loss : 0;
      }
    }
    return std::accumulate(losses, losses + kChunk, 0.0);
  });
}

}  // namespace

double correntropy(const double* errors, Index length, double variance, double* weights) {
  return 2 * variance * weigh(errors, length, 1 / (2 * variance), weights);
}

double mean_square(const Matrix& errors) {
  const double sum = parallel_sum(errors.cols(), grain(errors.rows()), 0.0, [&](Block block) {
    return errors.middleCols(block.begin, block.size).squaredNorm();
  });
  return std::max(sum / double(errors.cols()), 1e-20) / double(errors.rows());
}

}  // namespace subspan
