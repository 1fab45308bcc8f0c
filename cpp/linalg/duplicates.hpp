#pragma once

#include "linalg/types.hpp"

namespace subspan {

// For each column, the first column that equals it. A sparse matrix must store no zeros.
Indices first_copies(const AnyView& x);

}  // namespace subspan
