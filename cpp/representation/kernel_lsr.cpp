#include "representation/kernel_lsr.hpp"

#include "linalg/decay.hpp"
#include "representation/lsr.hpp"
#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

Matrix gaussian_kernel(Matrix gram, double width) {
  const Vector diagonal = gram.diagonal();
  parallel_for(gram.cols(), grain(2 * gram.rows()), [&](Index j) {
    vectorised([j, n = gram.rows(), column = gram.col(j).data(), squares = diagonal.data(),
                rate = 1 / width](auto) SUBSPAN_INLINE {
      const double own = squares[j];
#pragma omp simd
      for (Index i = 0; i < n; ++i) {
        const double distance = squares[i] + own - 2 * column[i];
        column[i] = decay(distance > 0 ? distance * rate : 0, kKernelCutoff);
      }
    });
  });
  return gram;
}

}  // namespace

Matrix kernel_lsr(Matrix gram, const KernelLsrOptions& options) {
  return lsr_from_gram(gaussian_kernel(std::move(gram), options.width), {options.lambda, true});
}

}  // namespace subspan
