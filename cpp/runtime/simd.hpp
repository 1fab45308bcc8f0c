// Compiles a loop once for each instruction set, and runs the widest version that the processor
// has. Unlike target_clones, the target attribute takes templates under both GCC and Clang.
#pragma once

#include <cstddef>
#include <type_traits>

#if defined(__GNUC__)
#define SUBSPAN_INLINE __attribute__((always_inline))
#else
#define SUBSPAN_INLINE
#endif

namespace subspan {

// The size of a vector register, in bytes.
template <std::ptrdiff_t Bytes>
using Width = std::integral_constant<std::ptrdiff_t, Bytes>;

#if defined(__GNUC__) && defined(__x86_64__)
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
  return loop(Width<64>{});
}

template <class Loop>
__attribute__((target("avx2,fma,bmi,bmi2"))) auto avx2(Loop loop) {
  return loop(Width<32>{});
}

}  // namespace simd
#endif

// Returns loop(width). The loop, and all that it calls, must be marked SUBSPAN_INLINE, as in
// vectorised([=](auto width) SUBSPAN_INLINE { ... }). Eigen's expressions do not widen.
template <class Loop>
auto vectorised(Loop loop) {
#if defined(__GNUC__) && defined(__x86_64__)
  if (simd::kWidest == 64) return simd::avx512(loop);
  if (simd::kWidest == 32) return simd::avx2(loop);
#endif
  return loop(Width<16>{});
}

}  // namespace subspan
