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

  // Raises each lane that is not above `floor` to it. These functions are members because a deduced
  // type would lose the attributes above.
  SUBSPAN_INLINE static void raise_to(Type& pack, T floor) {
    pack = pack > floor ? pack : Type{} + floor;
  }

  // Adds one to the count of each lane whose value is above `floor`.
  SUBSPAN_INLINE static void count_above(const Type& values, T floor, Type& counts) {
    counts = floor < values ? counts + 1 : counts;
  }
};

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

  static void raise_to(Type& pack, T floor) {
    for (T& lane : pack.lanes) lane = lane > floor ? lane : floor;
  }

  static void count_above(const Type& values, T floor, Type& counts) {
    for (std::ptrdiff_t i = 0; i < Lanes; ++i) counts[i] += floor < values[i];
  }
};

#endif

}  // namespace subspan
