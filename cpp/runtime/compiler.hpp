// What the core uses beyond standard C++, each with a plain version. Other compilers get the plain
// versions, and so do GCC and Clang if SUBSPAN_PLAIN_CXX is defined.
#pragma once

#if defined(__GNUC__) && !defined(SUBSPAN_PLAIN_CXX)
#define SUBSPAN_GNU
#if defined(__x86_64__)
#define SUBSPAN_X86  // Intrinsics, and functions compiled for an instruction set of their own.
#endif
#endif

#ifdef SUBSPAN_GNU
#define SUBSPAN_INLINE __attribute__((always_inline))
#define SUBSPAN_PRAGMA(text) _Pragma(#text)
#define SUBSPAN_UNROLL(count) SUBSPAN_PRAGMA(GCC unroll count)
#else
#define SUBSPAN_INLINE
#define SUBSPAN_UNROLL(count)
#endif

namespace subspan {

// Asks for memory that will be read soon. A `Locality` of 3 fetches it into every cache, and 2
// leaves out the first.
template <int Locality = 3>
SUBSPAN_INLINE inline void prefetch([[maybe_unused]] const void* address) {
#ifdef SUBSPAN_GNU
  __builtin_prefetch(address, 0, Locality);
#endif
}

}  // namespace subspan
