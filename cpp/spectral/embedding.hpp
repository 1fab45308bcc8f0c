#pragma once

#include "linalg/block_eigensolver.hpp"

namespace subspan {

// The `count` leading eigenpairs of D^-½ W D^-½, for a symmetric W ≥ 0, with or without its
// diagonal. With `count` or more components, the largest ones are the answer. Nodes that no
// eigenvector reaches (isolated ones, and those of further components) have a zero column.
EigenRows spectral_embedding(const AnyView& graph, Index count, bool self_loops = false);

}  // namespace subspan
