#include "data/summaries.hpp"

#include <bit>

#include "linalg/random.hpp"
#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// A hash sums mixed(value) * salt(feature) over the entries, so zeros need no visit.
SUBSPAN_INLINE inline std::uint64_t mixed(double value) {
  std::uint64_t bits = std::bit_cast<std::uint64_t>(value + 0.0);  // Adding zero turns −0 into +0.
  bits = (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
  return bits ^ (bits >> 29);
}

std::uint64_t salt(Index feature) { return scramble(feature) | 1; }

double direction(std::uint64_t salt) { return to_uniform(salt) - 0.5; }

template <class T>
void fill(const ViewOf<T>& x, Summaries& out) {
  const Index d = x.rows();
  std::vector<std::uint64_t> salts(d);
  std::vector<double> weights(d);
  for (Index i = 0; i < d; ++i) weights[i] = direction(salts[i] = salt(i));
  parallel_for(x.cols(), grain(d), [&](Index j) {
    vectorised([&, values = x.col(j).data(), s = salts.data(), w = weights.data()](auto)
                   SUBSPAN_INLINE {
                     std::uint64_t hash = 0;
                     double key = 0, peak = 0;
#pragma omp simd reduction(+ : hash, key) reduction(max : peak)
                     for (Index i = 0; i < d; ++i) {
                       const double value = values[i];
                       hash += mixed(value) * s[i];
                       key += value * w[i];
                       peak = std::abs(value) > peak ? std::abs(value) : peak;
                     }
                     out.hashes[j] = hash, out.keys[j] = key, out.peaks[j] = peak;
                   });
  });
}

void fill(const SparseView& x, Summaries& out) {
  parallel_for(x.cols(), 512, [&](Index j) {
    out.hashes[j] = 0, out.keys[j] = 0, out.peaks[j] = 0;
    for (SparseView::InnerIterator entry(x, j); entry; ++entry) {
      out.hashes[j] += mixed(entry.value()) * salt(entry.index());
      out.keys[j] += entry.value() * direction(salt(entry.index()));
      out.peaks[j] = std::max(out.peaks[j], std::abs(entry.value()));
    }
  });
}

}  // namespace

Summaries summarise(const AnyView& x) {
  return std::visit(
      [](const auto& matrix) {
        const Index n = matrix.cols();
        Summaries out{VectorOf<std::uint64_t>(n), Vector(n), Vector(n)};
        fill(matrix, out);
        return out;
      },
      x);
}

}  // namespace subspan
