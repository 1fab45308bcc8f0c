#include "linalg/duplicates.hpp"

#include <bit>

#include "linalg/random.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

template <class X>
std::uint64_t hash_column(const X& x, Index j) {
  std::uint64_t hash = 0;
  for (Eigen::InnerIterator<X> entry(x, j); entry; ++entry) {
    // Adding zero turns −0 into +0.
    hash += scramble(std::bit_cast<std::uint64_t>(entry.value() + 0.0) ^ scramble(entry.index()));
  }
  return hash;
}

template <class X>
bool equal_columns(const X& x, Index i, Index j) {
  Eigen::InnerIterator<X> a(x, i), b(x, j);
  while (a && b && a.index() == b.index() && a.value() == b.value()) ++a, ++b;
  return !a && !b;
}

template <class X>
Indices find_copies(const X& x) {
  const Index n = x.cols();
  std::vector<std::uint64_t> hashes(n);
  parallel_for(n, 256, [&](Index j) { hashes[j] = hash_column(x, j); });
  std::vector<int> table(std::bit_ceil(std::size_t(2 * n)), -1);
  Indices first(n);
  for (int j = 0; j < n; ++j) {
    std::size_t slot = hashes[j] & (table.size() - 1);
    while (table[slot] >= 0 &&
           !(hashes[table[slot]] == hashes[j] && equal_columns(x, table[slot], j))) {
      slot = (slot + 1) & (table.size() - 1);
    }
    if (table[slot] < 0) table[slot] = j;
    first[j] = table[slot];
  }
  return first;
}

}  // namespace

Indices first_copies(const AnyView& x) {
  return std::visit([](const auto& matrix) { return find_copies(matrix); }, x);
}

}  // namespace subspan
