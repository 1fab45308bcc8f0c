// SSC by the ADMM of Elhamifar and Vidal's own code. It has a fixed penalty, and it usually ends at
// its cap of iterations, so its C is denser than the optimum's.
#pragma once

#include <optional>

#include "linalg/types.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct PublishedSscOptions {
  double alpha;      // The penalty on Z = C.
  double coherence;  // The fit has the weight, or the penalty, alpha / coherence.
  // The weight g of ‖E‖₁ in the outlier form. Without it, the problem is the noise form.
  std::optional<double> outliers;
  bool affine = false;
  StopRule stop;
};

// The history has the objective of the split problem: the fit is taken at Z, and ‖·‖₁ at its copy.
Solution<Sparse> published_ssc(const View& x, const PublishedSscOptions& options);

}  // namespace subspan
