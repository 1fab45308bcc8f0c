// Compiles a loop once for each instruction set, and runs the widest version that the processor
// has. Unlike target_clones, the target attribute takes templates under both GCC and Clang.
#pragma once

#include <cstddef>
#include <type_traits>

#include "runtime/packed.hpp"

namespace subspan {

// The size of a vector register, in bytes.
template <std::ptrdiff_t Bytes>
using Width = std::integral_constant<std::ptrdiff_t, Bytes>;

// Not constexpr, or GCC 12 tries to evaluate the loop while compiling, and crashes on `omp simd`.
template <std::ptrdiff_t Bytes>
SUBSPAN_INLINE inline Width<Bytes> opaque_width() {
  return {};
}

#ifdef SUBSPAN_X86
namespace simd {

inline const int kWidest = [] {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 16;
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  return has_avx512 ? 64 : 32;
}();

template <class Loop>
__attribute__((target("avx2,fma,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq"))) auto avx512(
    Loop loop) {
  return loop(opaque_width<64>());
}

template <class Loop>
__attribute__((target("avx2,fma,bmi,bmi2"))) auto avx2(Loop loop) {
  return loop(opaque_width<32>());
}

}  // namespace simd
#endif

// Returns loop(width). The loop, and all that it calls, must be marked SUBSPAN_INLINE, as in
// vectorised([=](auto width) SUBSPAN_INLINE { ... }). Eigen's expressions do not widen.
// Loops of a few dozen elements do better with a `MaxBytes` of 32, which leaves shorter remainders.
template <std::ptrdiff_t MaxBytes = 64, class Loop>
auto vectorised(Loop loop) {
#ifdef SUBSPAN_X86
  if constexpr (MaxBytes >= 64) {
    if (simd::kWidest == 64) return simd::avx512(loop);
  }
  if (simd::kWidest >= 32) return simd::avx2(loop);
#endif
  return loop(opaque_width<16>());
}

}  // namespace subspan
