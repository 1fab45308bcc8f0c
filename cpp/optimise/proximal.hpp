// Proximal operators: prox_f(s) = argmin f(x) + ½‖x − s‖².
#pragma once

#include "linalg/svd.hpp"
#include "optimise/iteration.hpp"
#include "runtime/compiler.hpp"

namespace subspan {

// The cheapest split of each entry between l1 |·| and (l2/2)(·)², which is Huber's loss. An
// infinite weight turns its term off, and two of them force the entry to zero.
struct EntryLoss {
  double l1 = kInfinity;
  double l2 = kInfinity;
  double ridge = 0;  // Adds (ridge/2)(·)², to a loss with no l2 term.
};

// The proximal operator of an EntryLoss divided by an ADMM penalty.
template <class T>
struct EntryProx {
  T slope, cap, keep;

  EntryProx(const EntryLoss& loss, double penalty)
      : slope(T(1 / (1 + penalty / loss.l2))),
        cap(T(loss.l1 / penalty)),
        keep(T(1 / (1 + loss.ridge / penalty))) {}

  SUBSPAN_INLINE T operator()(T s) const {
    const T scaled = slope * s, below = scaled < cap ? scaled : cap;
    return keep * (s - (below > -cap ? below : -cap));
  }
};

struct SplitSums {
  Residuals residuals;
  double loss = 0;

  SplitSums& operator+=(const SplitSums& other) {
    residuals += other.residuals;
    loss += other.loss;
    return *this;
  }
};

// ADMM's element-wise work for a constraint x = z, in one pass. `state` holds z + u, which
// determines both: z is its proximal point. Given the new x, this takes the relaxed step on z and
// u, and overwrites x with z − u, the point to which the next x should be close.
template <class T>
SplitSums split_step(const EntryLoss& loss, double penalty, T* x, T* state, Index length);

// Multiplies the penalty by `factor`: z stays and u is divided. It rewrites x as `split_step` does.
template <class T>
void rescale_split(double factor, T* x, T* state, Index length);

// The proximal point of threshold ‖·‖_*: singular values shrink, and those that reach zero go.
Svd shrink_singular_values(const View& a, double threshold);

// U diag(values) Vᵀ
Matrix to_dense(const Svd& svd);

// The proximal point of weight sqrt(‖diag(scales) e‖² + rest²) in e, in place.
void shrink_scaled_norm(Eigen::Ref<Vector> e, const Vector& scales, double rest, double weight);

}  // namespace subspan
