#include "spectral/edge_lengths.hpp"

#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// ‖a − b‖² and ‖a + b‖², from the differences themselves, which an offset does not harm.
struct Squares {
  double apart = 0, opposed = 0;
};

template <class T>
Squares squares(const ViewOf<T>& x, int i, int j, double scale) {
  const T *a = x.col(i).data(), *b = x.col(j).data();
  return vectorised([a, b, scale, length = x.rows()](auto) SUBSPAN_INLINE {
    double apart = 0, opposed = 0;
#pragma omp simd reduction(+ : apart, opposed)
    for (Index f = 0; f < length; ++f) {
      const double difference = scale * (double(a[f]) - b[f]), sum = scale * (double(a[f]) + b[f]);
      apart += difference * difference;
      opposed += sum * sum;
    }
    return Squares{apart, opposed};
  });
}

Squares squares(const SparseView& x, int i, int j, double scale) {
  const int *starts = x.outerIndexPtr(), *features = x.innerIndexPtr();
  const double* values = x.valuePtr();
  Squares sums;
  const auto add = [&](double a, double b) {
    const double difference = scale * (a - b), sum = scale * (a + b);
    sums.apart += difference * difference;
    sums.opposed += sum * sum;
  };
  int p = starts[i], q = starts[j];
  while (p < starts[i + 1] && q < starts[j + 1]) {
    const bool in_first = features[p] <= features[q], in_second = features[q] <= features[p];
    add(values[p] * in_first, values[q] * in_second);
    p += in_first;
    q += in_second;
  }
  for (; p < starts[i + 1]; ++p) add(values[p], 0);
  for (; q < starts[j + 1]; ++q) add(0, values[q]);
  return sums;
}

template <class Samples>
double distance(const Samples& x, int i, int j, bool is_unit) {
  const auto square = [&](double scale) {
    const auto [apart, opposed] = squares(x, i, j, scale);
    return is_unit ? std::min(apart, opposed) : apart;
  };
  const double plain = square(1);
  if (plain > 1e-280 && plain < 1e280) return std::sqrt(plain);
  const double scale = plain < 1 ? 0x1p600 : 0x1p-600;  // The squares left float64's range.
  return std::sqrt(square(scale)) / scale;
}

template <class Samples>
void prefetch_sample(const Samples& x, int i) {
  if constexpr (!std::is_same_v<Samples, SparseView>) {
    const Index bytes = std::min<Index>(x.rows() * sizeof(*x.data()), 512);
    const char* sample = reinterpret_cast<const char*>(x.col(i).data());
    for (Index byte = 0; byte < bytes; byte += 64) prefetch(sample + byte);
  }
}

template <class Samples>
Vector lengths_of(const SparseView& graph, const Samples& x, bool is_unit) {
  constexpr int kAhead = 8;
  const int *starts = graph.outerIndexPtr(), *rows = graph.innerIndexPtr();
  const Index n = graph.cols();
  // Looking an edge up from its other end costs more than measuring it again on short samples.
  const bool is_mirrored = std::is_same_v<Samples, SparseView> || x.rows() > 96;
  Vector lengths(graph.nonZeros());
  parallel_for(n, std::max<Index>(grain(x.rows()), 64), [&](Index j) {
    for (int at = starts[j]; at < starts[j + 1] && !(is_mirrored && rows[at] > j); ++at) {
      if (!is_mirrored && at + kAhead < starts[n]) prefetch_sample(x, rows[at + kAhead]);
      lengths[at] = distance(x, rows[at], int(j), is_unit);
    }
  });
  if (!is_mirrored) return lengths;
  parallel_for(n, 4096, [&](Index j) {
    for (int at = starts[j + 1] - 1; at >= starts[j] && rows[at] > j; --at) {
      const int i = rows[at];
      const int* mirror = std::lower_bound(rows + starts[i], rows + starts[i + 1], j);
      const bool is_stored = mirror < rows + starts[i + 1] && *mirror == j;
      lengths[at] = is_stored ? lengths[mirror - rows] : distance(x, i, int(j), is_unit);
    }
  });
  return lengths;
}

}  // namespace

Vector edge_lengths(const SparseView& graph, const AnyView& x, bool is_unit) {
  return std::visit([&](const auto& samples) { return lengths_of(graph, samples, is_unit); }, x);
}

}  // namespace subspan
