// SC-UFS: min ‖R‖² + β tr(R Lap Rᵀ) + λ‖L‖₂,₁ + (γ/2) ψ(E) with X = LXR + E, where ψ is the
// correntropy loss times 2σ² and Lap is the Laplacian of the samples' neighbour graph.
#pragma once

#include <optional>

#include "linalg/coefficients.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct ScufsOptions {
  std::optional<double> gamma;   // By default, set from the noise in X.
  std::optional<double> lambda;  // By default, the one that balances L = I against the first R.
  double beta = 0;
  Index neighbors = 3;
  bool learn_l = true;  // Otherwise L = I.
  bool learn_r = true;  // Otherwise R = I.
  StopRule stop;        // The tolerance bounds the objective's relative change.
};

struct ScufsResult {
  Solution<DenseOrFactored> solution;  // Without `learn_r`, R is left empty.
  Matrix dictionary;                   // LX
  Matrix weights;
  Vector column_norms;  // Of L.
  Vector feature_scores;
  double gamma;
};

// X's columns have unit mean squared length. No d x d matrix is formed if d > n, and no n x n one
// if d < n.
ScufsResult scufs(const View& x, const ScufsOptions& options);

}  // namespace subspan
