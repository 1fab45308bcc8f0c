// SSC's noise form and EnSC, solved exactly for each sample:
//   min ‖c‖₁ + (ridge/2) ‖c‖² + ‖x_j − Xc‖² / (2τ_j)   with c_j = 0, and optionally 1ᵀc = 1.
#pragma once

#include "dictionary/dictionary.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct ElasticNetOptions {
  double threshold;       // τ_j,
  bool relative = false;  // or τ_j as a share of the sample's coherence.
  double ridge = 0;
  bool affine = false;
  // An iteration is one round over the dictionary. The tolerance bounds the share by which an
  // unused atom's correlation with the residual may exceed τ_j.
  StopRule stop;
};

Workload elastic_net_workload(Index fits, double cache_bytes);

// Solves one batch, whose fits must be empty.
History solve_elastic_net(const Dictionary& dictionary, const ElasticNetOptions& options,
                          std::span<Fit> fits, Scratch& scratch);

Solution<Sparse> elastic_net(const Dictionary& dictionary, Range samples,
                             const ElasticNetOptions& options);

}  // namespace subspan
