// SSC's outlier form, for samples with few features. It is a linear programme for each sample:
//   min ‖c‖₁ + weight ‖x_j − Xc‖₁   with c_j = 0.
#pragma once

#include "linalg/types.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct SscSimplexOptions {
  double weight;
  // An iteration is one round over the samples. The tolerance bounds the share by which the dual
  // point is infeasible, and so the share by which the objective exceeds its minimum.
  StopRule stop;
};

Solution<Sparse> ssc_simplex(const View& x, const SscSimplexOptions& options);

}  // namespace subspan
