#pragma once

namespace subspan::bindings {

// Points the core's BLAS and LAPACK calls at SciPy's library, so the wheel ships none.
void load_blas();

}  // namespace subspan::bindings
