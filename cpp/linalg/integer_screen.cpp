#include "linalg/integer_screen.hpp"

#include <bit>

#include "linalg/products.hpp"
#include "runtime/simd.hpp"

#ifdef SUBSPAN_X86
#include <immintrin.h>
#endif

namespace subspan {
namespace {

constexpr Index kWidth = SparseScreen::kWidth;
constexpr Index kTile = 32;
// Atoms and vectors are scaled to this length, so by Cauchy and Schwarz no sum overflows 32 bits.
constexpr double kLength = 32767;
using Pair = IntegerScreen::Pair;
using Halves = std::array<std::int16_t, 2>;

template <Index Lanes>
using Words = typename Packed<std::int32_t, Lanes>::Type;

// Adds to each word the products of its two halves in a and b. No compiler finds this instruction
// in plain code.
#ifdef SUBSPAN_X86
__attribute__((target("avx512bw"))) inline void add_products(Words<16>& sum, const std::int32_t* a,
                                                             int b) {
  sum += Words<16>(_mm512_madd_epi16(_mm512_loadu_si512(a), _mm512_set1_epi32(b)));
}

__attribute__((target("avx2"))) inline void add_products(Words<8>& sum, const std::int32_t* a,
                                                         int b) {
  const __m256i words = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(a));
  sum += Words<8>(_mm256_madd_epi16(words, _mm256_set1_epi32(b)));
}

inline void add_products(Words<4>& sum, const std::int32_t* a, int b) {
  const __m128i words = _mm_loadu_si128(reinterpret_cast<const __m128i*>(a));
  sum += Words<4>(_mm_madd_epi16(words, _mm_set1_epi32(b)));
}
#else
inline void add_products(Words<4>& sum, const std::int32_t* a, int b) {
  const auto y = std::bit_cast<Halves>(b);
  for (int i = 0; i < 4; ++i) {
    const auto x = std::bit_cast<Halves>(a[i]);
    sum[i] += x[0] * y[0] + x[1] * y[1];
  }
}
#endif

template <Index Length, Index Lanes>
SUBSPAN_INLINE inline void multiply_atom(const Pair* pair, const Pair* end,
                                         const std::int32_t* vectors, std::int32_t* out) {
  Words<Lanes> sums[Length / Lanes] = {};
  for (; pair != end; ++pair) {
    const std::int32_t* row = vectors + pair->index * kWidth;
    const int values = std::bit_cast<int>(pair->values);
    SUBSPAN_UNROLL(12)
    for (Index i = 0; i < Length / Lanes; ++i) add_products(sums[i], row + i * Lanes, values);
  }
  SUBSPAN_UNROLL(12)
  for (Index i = 0; i < Length / Lanes; ++i) reinterpret_cast<Words<Lanes>*>(out)[i] = sums[i];
}

}  // namespace

IntegerScreen::IntegerScreen(const SparseView& atoms) {
  for (Index j = 0; j < atoms.cols(); ++j) unit_ = std::max(unit_, atoms.col(j).norm() / kLength);
  const double scale = unit_ > 0 ? 1 / unit_ : 0;
  pairs_.reserve(atoms.nonZeros());
  for (Index j = 0; j < atoms.cols(); ++j) {
    double squared_error = 0, l1_norm = 0;
    int index = -1;
    for (SparseView::InnerIterator entry(atoms, j); entry; ++entry) {
      if (entry.index() / 2 != index) pairs_.push_back({index = entry.index() / 2, {}});
      const double value = scale * entry.value(), rounded = std::rint(value);
      pairs_.back().values[entry.index() % 2] = std::int16_t(rounded);
      squared_error += (value - rounded) * (value - rounded);
      l1_norm += std::abs(rounded);
    }
    largest_error_ = std::max(largest_error_, std::sqrt(squared_error));
    largest_l1_norm_ = std::max(largest_l1_norm_, l1_norm);
    starts_.push_back(std::ssize(pairs_));
  }
}

IntegerScreen::Floats IntegerScreen::offer(const SparseScreen::Vectors& vectors,
                                           std::span<TopK* const> selectors,
                                           const Floats& offsets) const {
  using Column = Eigen::Array<double, kWidth, 1>;
  const Column steps = (row_squares(vectors).cwiseSqrt() / kLength).cwiseMax(1e-300);
  const Column scales = steps.inverse();
  MatrixOf<std::int32_t> words = MatrixOf<std::int32_t>::Zero(kWidth, (vectors.cols() + 1) / 2);
  for (Index feature = 0; feature < vectors.cols(); ++feature) {
    for (Index j = 0; j < kWidth; ++j) {
      const double value = scales[j] * vectors(j, feature);
      auto halves = std::bit_cast<Halves>(words(j, feature / 2));
      halves[feature % 2] = std::int16_t(value + std::copysign(0.5, value));
      words(j, feature / 2) = std::bit_cast<std::int32_t>(halves);
    }
  }
  const std::int32_t* rounded = words.data();
  // a·v − â·v̂ = (a − â)·v + â·(v − v̂), and float32 rounds sums of up to kLength².
  const double error = largest_error_ * kLength + largest_l1_norm_ / 2 + 1e-6 * kLength * kLength;
  Floats units, errors, floors{};
  for (Index j = 0; j < kWidth; ++j) {
    units[j] = float(unit_ * steps[j]);
    errors[j] = float(error * units[j]);
  }

  const Index size = std::ssize(starts_) - 1, count = std::ssize(selectors);
  alignas(64) std::int32_t sums[kTile][kWidth] = {};
  for (Index first = 0; first < size; first += kTile) {
    if (first % 4096 == 0) poll();
    const Index height = std::min(kTile, size - first);
    std::uint32_t hits[kWidth] = {};  // A bit for each atom that passes a vector's floor.
    vectorised([&](auto width) SUBSPAN_INLINE {
      constexpr Index kLanes = decltype(width)::value / sizeof(std::int32_t);
      for (Index i = 0; i < height; ++i) {
        const Pair* begin = pairs_.data() + starts_[first + i];
        const Pair* end = pairs_.data() + starts_[first + i + 1];
        if (count > 16) {
          multiply_atom<kWidth, kLanes>(begin, end, rounded, sums[i]);
        } else {
          multiply_atom<16, kLanes>(begin, end, rounded, sums[i]);
        }
#pragma omp simd
        for (Index j = 0; j < kWidth; ++j) {
          const float magnitude = std::abs(float(sums[i][j]) * units[j] - offsets[j]);
          hits[j] |= magnitude > floors[j] ? std::uint32_t{1} << i : 0;
        }
      }
    });
    for (Index j = 0; j < count; ++j) {
      for (; hits[j] != 0; hits[j] &= hits[j] - 1) {
        const int i = std::countr_zero(hits[j]);
        selectors[j]->offer(first + i, float(sums[i][j]) * units[j] - offsets[j]);
      }
      floors[j] = float(selectors[j]->floor());
    }
  }
  return errors;
}

}  // namespace subspan
