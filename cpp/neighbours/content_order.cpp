#include "neighbours/content_order.hpp"

#include <bit>

#include "linalg/random.hpp"
#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan::neighbours {
namespace {

SUBSPAN_INLINE inline Hash hash_entry(Index row, float value) {
  const Hash hash = scramble(Hash(row) << 32 | std::bit_cast<std::uint32_t>(value));
  return hash & -Hash(value != 0);
}

template <class T>
Hash hash_dense(const ViewOf<T>& x, Index j) {
  return vectorised([values = x.col(j).data(), d = x.rows()](auto) SUBSPAN_INLINE {
    Hash hash = 0;
    for (Index i = 0; i < d; ++i) hash += hash_entry(i, float(values[i]));
    return hash;
  });
}

std::vector<Hash> hash_samples(const auto& x) {
  std::vector<Hash> hashes(x.cols());
  parallel_for(x.cols(), 1024, [&](Index j) {
    if constexpr (std::is_same_v<decltype(x), const SparseView&>) {
      hashes[j] = content_hash(x, j);
    } else {
      hashes[j] = hash_dense(x, j);
    }
  });
  return hashes;
}

}  // namespace

Hash content_hash(const SparseView& x, Index j) {
  Hash hash = 0;
  for (SparseView::InnerIterator entry(x, j); entry; ++entry) {
    hash += hash_entry(entry.index(), float(entry.value()));
  }
  return hash;
}

Groups<> content_order(const AnyView& x) {
  const std::vector<Hash> hashes = std::visit([](const auto& m) { return hash_samples(m); }, x);
  const int n = int(hashes.size()), bits = int(std::bit_width(hashes.size() / 8 + 1));
  Groups<std::pair<Hash, int>> buckets;
  buckets.fill(Index{1} << bits, [&](auto add) {
    for (int j = 0; j < n; ++j) add(Index(hashes[j] >> (64 - bits)), {hashes[j], j});
  });
  parallel_for(buckets.size(), 4096, [&](Index bucket) { std::ranges::sort(buckets[bucket]); });

  // Equal hashes stand for equal samples: among a million, two collide once in 40 million runs.
  Groups<> copies;
  copies.items.resize(n);
  for (int i = 0; i < n; ++i) {
    if (i == 0 || buckets.items[i].first != buckets.items[i - 1].first) copies.starts.push_back(i);
    copies.items[i] = buckets.items[i].second;
  }
  copies.starts.push_back(n);
  return copies;
}

std::vector<int> leaders(const Groups<>& groups) {
  std::vector<int> first(groups.size());
  for (Index group = 0; group < groups.size(); ++group) {
    first[group] = groups.items[groups.starts[group]];
  }
  return first;
}

}  // namespace subspan::neighbours
