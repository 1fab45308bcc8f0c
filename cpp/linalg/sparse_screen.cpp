#include "linalg/sparse_screen.hpp"

#include <bit>
#include <cstdint>

#include "runtime/simd.hpp"

namespace subspan {
namespace {

constexpr Index kWidth = SparseScreen::kWidth;
using SharedEntry = SparseScreen::SharedEntry;

// Fills out[0, kWidth) for the first atom and out[kWidth, 2 kWidth) for the second.
template <Index Length, Index Bytes>
SUBSPAN_INLINE inline void multiply_pair(const SharedEntry* entry, const SharedEntry* end,
                                         const float* vectors, float* out) {
  constexpr Index Count = Length * sizeof(float) / Bytes;
  using Pack = typename Packed<float, Bytes / sizeof(float)>::Type;
  using SharedPack = typename Packed<float, Bytes / sizeof(float)>::LoadedOnce;
  Pack first[Count] = {}, second[Count] = {};
  for (; entry != end; ++entry) {
    const auto* row = reinterpret_cast<const SharedPack*>(vectors + entry->feature * kWidth);
    SUBSPAN_UNROLL(12)
    for (Index i = 0; i < Count; ++i) {
      const Pack values = row[i];
      first[i] += entry->first * values;
      second[i] += entry->second * values;
    }
  }
  SUBSPAN_UNROLL(12)
  for (Index i = 0; i < Count; ++i) {
    reinterpret_cast<Pack*>(out)[i] = first[i];
    reinterpret_cast<Pack*>(out + kWidth)[i] = second[i];
  }
}

// One bit for each value whose magnitude passes its floor.
std::uint64_t beyond(const float* values, const float* offsets, const float* floors) {
  return vectorised<32>([=](auto) SUBSPAN_INLINE {
    std::uint64_t hits = 0;
    for (int half = 0; half < kWidth; half += kWidth / 2) {
      std::uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
      for (int j = 0; j < kWidth / 2; ++j) {
        bits |= std::uint32_t(std::abs(values[half + j] - offsets[half + j]) > floors[half + j])
                << j;
      }
      hits |= std::uint64_t(bits) << half;
    }
    return hits;
  });
}

}  // namespace

SparseScreen::SparseScreen(const SparseView& atoms) : size_(atoms.cols()), starts_{0} {
  entries_.reserve(atoms.nonZeros());
  for (Index atom = 0; atom < size_; atom += 2) {
    SparseView::InnerIterator a(atoms, atom), b(atoms, std::min(atom + 1, size_ - 1));
    while (a || b) {
      const bool take_a = a && (!b || a.index() <= b.index());
      const bool take_b = b && (!a || b.index() <= a.index());
      entries_.push_back({take_a ? a.index() : b.index(), take_a ? float(a.value()) : 0.f,
                          take_b ? float(b.value()) : 0.f});
      if (take_a) ++a;
      if (take_b) ++b;
    }
    starts_.push_back(std::ssize(entries_));
  }
}

void SparseScreen::offer(const Vectors& vectors, std::span<TopK* const> selectors,
                         const std::array<float, kWidth>& offsets) const {
  alignas(64) float values[2 * kWidth] = {}, floors[kWidth];
  const Index count = std::ssize(selectors);
  for (Index j = 0; j < kWidth; ++j) {
    floors[j] = j < count ? float(selectors[j]->floor()) : std::numeric_limits<float>::infinity();
  }
  for (Index first = 0; first < size_; first += 2) {
    if (first % 4096 == 0) poll();
    const SharedEntry* begin = entries_.data() + starts_[first / 2];
    const SharedEntry* end = entries_.data() + starts_[first / 2 + 1];
    vectorised([&](auto width) SUBSPAN_INLINE {
      if (count > 16) {
        multiply_pair<kWidth, decltype(width)::value>(begin, end, vectors.data(), values);
      } else {
        multiply_pair<16, decltype(width)::value>(begin, end, vectors.data(), values);
      }
    });
    for (Index atom = first; atom < std::min(first + 2, size_); ++atom) {
      const float* own = values + (atom - first) * kWidth;
      for (auto hits = beyond(own, offsets.data(), floors); hits != 0; hits &= hits - 1) {
        const int j = std::countr_zero(hits);
        selectors[j]->offer(atom, own[j] - offsets[j]);
        floors[j] = float(selectors[j]->floor());
      }
    }
  }
}

}  // namespace subspan
