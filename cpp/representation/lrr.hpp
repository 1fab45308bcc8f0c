// LRR and LRRSC: min ‖C‖_* + λ‖X − AC‖₂,₁, where LRRSC adds C = Cᵀ.
#pragma once

#include "linalg/coefficients.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

struct LrrOptions {
  double lambda;
  bool symmetric = false;
  Index dictionary_rank;  // A is X's best approximation of at most this rank.
  StopRule stop;
};

Solution<Factored> lrr(const View& x, const LrrOptions& options);

}  // namespace subspan
