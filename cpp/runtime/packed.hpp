// `Lanes` values that are computed together, and may be loaded from any array of T. They take +, −
// and × with each other or with a number, and [] for one lane.
#pragma once

#include <cstddef>

#include "runtime/compiler.hpp"

namespace subspan {

#ifdef SUBSPAN_GNU

template <class T, std::ptrdiff_t Lanes>
struct Packed {
  typedef T Type __attribute__((vector_size(Lanes * sizeof(T)), aligned(sizeof(T)), may_alias));
  typedef volatile Type LoadedOnce;  // The compiler may not load it again for each use.
};

// Raises each lane that is not above `floor` to it.
template <class Pack, class T>
SUBSPAN_INLINE inline void raise_to(Pack& pack, T floor) {
  pack = pack > floor ? pack : Pack{} + floor;
}

// Adds one to the count of each lane whose value is above `floor`.
template <class Pack, class T>
SUBSPAN_INLINE inline void count_above(const Pack& values, T floor, Pack& counts) {
  counts = floor < values ? counts + 1 : counts;
}

#else

template <class T, std::ptrdiff_t Lanes>
struct PlainPack {
  T lanes[Lanes];

  T& operator[](std::ptrdiff_t i) { return lanes[i]; }
  T operator[](std::ptrdiff_t i) const { return lanes[i]; }

  static PlainPack filled(T value) {
    PlainPack pack;
    for (T& lane : pack.lanes) lane = value;
    return pack;
  }

#define SUBSPAN_LANEWISE(op, assign)                                                   \
  PlainPack& operator assign(const PlainPack& other) {                                 \
    for (std::ptrdiff_t i = 0; i < Lanes; ++i) lanes[i] assign other.lanes[i];         \
    return *this;                                                                      \
  }                                                                                    \
  friend PlainPack operator op(PlainPack a, const PlainPack& b) { return a assign b; } \
  friend PlainPack operator op(PlainPack a, T b) { return a assign filled(b); }        \
  friend PlainPack operator op(T a, const PlainPack& b) { return filled(a) op b; }
  SUBSPAN_LANEWISE(+, +=)
  SUBSPAN_LANEWISE(-, -=)
  SUBSPAN_LANEWISE(*, *=)
#undef SUBSPAN_LANEWISE
};

template <class T, std::ptrdiff_t Lanes>
struct Packed {
  using Type = PlainPack<T, Lanes>;
  using LoadedOnce = Type;
};

template <class T, std::ptrdiff_t Lanes>
void raise_to(PlainPack<T, Lanes>& pack, T floor) {
  for (T& lane : pack.lanes) lane = lane > floor ? lane : floor;
}

template <class T, std::ptrdiff_t Lanes>
void count_above(const PlainPack<T, Lanes>& values, T floor, PlainPack<T, Lanes>& counts) {
  for (std::ptrdiff_t i = 0; i < Lanes; ++i) counts[i] += floor < values[i];
}

#endif

}  // namespace subspan
