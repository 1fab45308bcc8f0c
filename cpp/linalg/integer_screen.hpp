// SparseScreen's work in 16-bit integers, where one instruction multiplies twice as many entries.
// The products are then rough, but their error has a known bound.
#pragma once

#include <cstdint>

#include "linalg/sparse_screen.hpp"
#include "runtime/compiler.hpp"

namespace subspan {

class IntegerScreen {
 public:
  using Floats = std::array<float, SparseScreen::kWidth>;

  // Other processors get plain code, which is slower than SparseScreen.
#ifdef SUBSPAN_X86
  static constexpr bool kIsFast = true;
#else
  static constexpr bool kIsFast = false;
#endif

  explicit IntegerScreen(const SparseView& atoms);

  // As SparseScreen's. Returns, for each vector, a bound on the errors of the values offered.
  Floats offer(const SparseScreen::Vectors& vectors, std::span<TopK* const> selectors,
               const Floats& offsets) const;

  struct Pair {  // An atom's features 2 index and 2 index + 1.
    int index;
    std::array<std::int16_t, 2> values;
  };

 private:
  std::vector<Pair> pairs_;
  std::vector<Index> starts_{0};
  double unit_ = 0;             // What an integer step of an atom stands for.
  double largest_error_ = 0;    // Of ‖atom − rounded atom‖₂, in those steps,
  double largest_l1_norm_ = 0;  // and of ‖rounded atom‖₁.
};

}  // namespace subspan
