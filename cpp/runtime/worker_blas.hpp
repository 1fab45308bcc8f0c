// MKL, and an OpenBLAS built on OpenMP, keep a thread count for each calling thread. The host
// cannot set it for OpenMP's workers, so each of them sets its own.
#pragma once

#include <vector>

namespace subspan {

// The functions that set the calling thread's count. The host fills this once, before any loop.
inline std::vector<void (*)(int threads)> per_thread_blas_setters;

}  // namespace subspan
