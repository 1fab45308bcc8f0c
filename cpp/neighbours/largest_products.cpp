#include "neighbours/largest_products.hpp"

#include "neighbours/shortlists.hpp"
#include "neighbours/tiles.hpp"

namespace subspan {
namespace {

using namespace neighbours;

constexpr Index kSpare = 2;
constexpr Index kGroup = Shortlists::kMostPanels * kLanes;
constexpr Index kQueriesAtOnce = 64;

// The atoms in panels, scaled so that no entry exceeds one. Spare lanes have the id −1.
struct Panels {
  MatrixOf<float> values;
  Indices ids;
};

template <class T>
Panels to_panels(const ViewOf<T>& atoms) {
  const Index d = atoms.rows(), n = atoms.cols(), padded = block_count(n, kGroup) * kGroup;
  const double scale = 1 / std::max<double>(atoms.cwiseAbs().maxCoeff(), 1e-300);
  Panels panels{MatrixOf<float>::Zero(kLanes, d * padded / kLanes), Indices::Constant(padded, -1)};
  parallel_for(n, kLanes * grain(kLanes * d), [&](Index j) {
    panels.values.row(j % kLanes).segment(j / kLanes * d, d) =
        (atoms.col(j).template cast<double>() * scale).template cast<float>();
    panels.ids[j] = int(j);
  });
  return panels;
}

// Shortlists keep the least "distances". Floats that are not negative sort as their bits do, so
// counting the bits down from a large float reverses their order exactly.
void offer_all(const Panels& panels, const MatrixOf<float>& queries, bool by_magnitude,
               Shortlists& lists) {
  const Index d = queries.rows(), count = queries.cols(), n = panels.ids.size();
  const int sign_mask = by_magnitude ? 0x7fffffff : -1;
  for (Index begin = 0; begin < n; begin += 64 * kGroup) {
    poll();
    vectorised([&, values = panels.values.data(), ids = panels.ids.data(),
                codes = queries.data()](auto width) SUBSPAN_INLINE {
      constexpr Index kQueries = kTileQueries<decltype(width)>;
      constexpr Index kPanels = kTilePanels<decltype(width)>, kPoints = kPanels * kLanes;
      for (Index first = begin; first < std::min(n, begin + 64 * kGroup); first += kPoints) {
        const float* points = values + first * d;
        for (Index q = 0; q < count; q += kQueries) {
          const float* some[kQueries];
          for (Index i = 0; i < kQueries; ++i) some[i] = codes + std::min(q + i, count - 1) * d;
          alignas(64) float tile[kQueries][kPoints];
          pair_tile<Pairing::kProduct, kQueries, kPanels>(width, some, points, d, tile, points);
          for (Index i = 0; i < std::min(kQueries, count - q); ++i) {
#pragma omp simd
            for (Index p = 0; p < kPoints; ++p) {
              const int bits = std::bit_cast<int>(tile[i][p]) & sign_mask;
              const int reversed = 0x7f000000 - (bits > 0 ? bits : 0);
              // No list takes a NaN.
              tile[i][p] = std::bit_cast<float>(ids[first + p] < 0 ? 0x7fc00000 : reversed);
            }
            lists.offer<kPanels>(width, q + i, tile[i], ids + first);
          }
        }
      }
    });
  }
}

}  // namespace

template <class T>
Sparse largest_products(const FactoredView<T>& c, const Selection& selection, bool skip_diagonal) {
  const Index rows = c.atoms.cols(), n = c.codes.cols();
  const Index count = std::min(selection.count + kSpare + skip_diagonal, rows);
  const Panels panels = to_panels(c.atoms);
  Progress progress(n);
  PerThread<Shortlists> shortlists;
  return build_columns(rows, n, kQueriesAtOnce, [&](Block block, ColumnWriter& writer) {
    MatrixOf<float> queries(c.codes.rows(), block.size);
    for (Index j = 0; j < block.size; ++j) {
      const auto code = c.codes.col(block.begin + j).template cast<double>();
      queries.col(j) = (code / std::max(code.cwiseAbs().maxCoeff(), 1e-300)).template cast<float>();
    }
    Shortlists& lists = shortlists[block];
    lists.reset(block.size, count);
    offer_all(panels, queries, selection.by_magnitude, lists);

    std::vector<Key> keys(count);
    std::vector<Entry> column;
    for (Index j = block.begin; j < block.end(); ++j) {
      lists.finish(j - block.begin, keys.data());
      column.clear();
      for (const Key found : keys) {
        const Entry entry{id_of(found), c.atoms.col(id_of(found)).dot(c.codes.col(j))};
        const double key = selection.key(entry.value);
        if (!(key > selection.floor) || (skip_diagonal && entry.index == j)) continue;
        // The entries come all but sorted.
        auto place = column.insert(column.end(), entry);
        for (; place != column.begin() && selection.key(place[-1].value) < key; --place) {
          std::swap(place[-1], place[0]);
        }
      }
      writer.append(std::span(column).first(std::min<Index>(selection.count, std::ssize(column))));
    }
    progress.advance(block.size);
  });
}

template Sparse largest_products(const FactoredView<double>&, const Selection&, bool);
template Sparse largest_products(const FactoredView<float>&, const Selection&, bool);

}  // namespace subspan
