#include "optimise/correntropy.hpp"

#include <bit>
#include <cstdint>

#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// exp(−t) for t ≥ 0, to 1e-14. Unlike std::exp it vectorises: exp(−t) = 2^k exp(r) with |r| ≤ 0.35.
SUBSPAN_INLINE inline double decay(double t) {
  constexpr double kRounder = 0x1.8p52, kLog2 = 0.6931471805599453;
  t = t < 200 ? t : 200;
  const double shifted = kRounder - t * (1 / kLog2), r = -t - (shifted - kRounder) * kLog2;
  double series = 1;
  SUBSPAN_UNROLL(11)
  for (int n = 11; n > 0; --n) series = 1 + series * (r * (1.0 / n));
  return series * std::bit_cast<double>((std::bit_cast<std::uint64_t>(shifted) + 1023) << 52);
}

double weigh(const double* errors, Index length, double scale, double* weights) {
  return vectorised([=](auto) SUBSPAN_INLINE {
    // Whole chunks, of which the last may overlap, since Clang leaves a long scalar remainder.
    constexpr Index kChunk = 8;
    const auto weigh_one = [=](Index i) SUBSPAN_INLINE {
      return 1 - (weights[i] = decay(scale * errors[i] * errors[i]));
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
