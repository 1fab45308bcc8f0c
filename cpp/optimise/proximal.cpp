#include "optimise/proximal.hpp"

#include "linalg/products.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

template <class T>
SplitSums fused_split(EntryProx<T> prox, T* x, T* state, Index length) {
  return vectorised([=](auto) SUBSPAN_INLINE {
    T gap = 0, change = 0, size = 0, multiplier = 0, overlap = 0;
#pragma omp simd reduction(+ : gap, change, size, multiplier, overlap)
    for (Index i = 0; i < length; ++i) {
      const T previous = prox(state[i]);
      const T s = state[i] + T(kRelaxation) * (x[i] - previous);
      const T z = prox(s), u = s - z;
      gap += (x[i] - z) * (x[i] - z);
      change += (z - previous) * (z - previous);
      size += z * z;
      multiplier += u * u;
      overlap += u * z;
      state[i] = s;
      x[i] = z - u;
    }
    return SplitSums{{gap, change, size, multiplier}, overlap};
  });
}

// Σ (p_i / (t + q_i))² and Σ p_i² / (t + q_i)³, with p = scales ∘ e and q = weight scales².
std::pair<double, double> secular_sums(const double* e, const double* scales, Index length,
                                       double weight, double t) {
  return vectorised([=](auto) SUBSPAN_INLINE {
    double value = 0, slope = 0;
#pragma omp simd reduction(+ : value, slope)
    for (Index i = 0; i < length; ++i) {
      const double inverse = 1 / (t + weight * scales[i] * scales[i]);
      const double ratio = scales[i] * e[i] * inverse;
      value += ratio * ratio;
      slope += ratio * ratio * inverse;
    }
    return std::pair{value, slope};
  });
}

}  // namespace

template <class T>
SplitSums split_step(const EntryLoss& loss, double penalty, T* x, T* state, Index length) {
  SplitSums sums = fused_split(EntryProx<T>(loss, penalty), x, state, length);
  // y = penalty u is the loss's derivative at z, so the loss is yz − y²/(2 l2) − ridge z²/2.
  sums.loss = penalty * (sums.loss - penalty * sums.residuals.multiplier / (2 * loss.l2)) -
              loss.ridge / 2 * sums.residuals.size;
  return sums;
}

template <class T>
void rescale_split(double factor, T* x, T* state, Index length) {
  for (Index i = 0; i < length; ++i) {
    const T z = (state[i] + x[i]) / 2, u = (state[i] - x[i]) / T(2 * factor);
    state[i] = z + u;
    x[i] = z - u;
  }
}

Svd shrink_singular_values(const View& a, double threshold) {
  Svd svd = svd_above(a, threshold);
  svd.values.array() -= threshold;
  return svd;
}

Matrix to_dense(const Svd& svd) {
  if (svd.u.rows() < svd.vt.cols()) return product(Matrix(svd.u * svd.values.asDiagonal()), svd.vt);
  return product(svd.u, Matrix(svd.values.asDiagonal() * svd.vt));
}

void shrink_scaled_norm(Eigen::Ref<Vector> e, const Vector& scales, double rest, double weight) {
  // The answer is e_i t / (t + weight scales_i²), where t, the norm at the answer, solves
  // φ(t) = Σ (scales_i e_i / (t + weight scales_i²))² + (rest / t)² = 1. Since φ^-½ is concave and
  // nearly linear, Newton's method on it rises to the root from t = rest in a few steps.
  double t = rest;
  for (int step = 0; step < 50; ++step) {
    auto [value, slope] = secular_sums(e.data(), scales.data(), e.size(), weight, t);
    if (rest > 0) {
      value += rest * rest / (t * t);
      slope += rest * rest / (t * t * t);
    }
    if (value <= 1 + 1e-13) break;
    t += (std::sqrt(value) - 1) * value / slope;
  }
  e.array() *= t / (t + weight * scales.array().square());
}

template SplitSums split_step(const EntryLoss&, double, double*, double*, Index);
template SplitSums split_step(const EntryLoss&, double, float*, float*, Index);
template void rescale_split(double, double*, double*, Index);
template void rescale_split(double, float*, float*, Index);

}  // namespace subspan
