#include "affinity/snn.hpp"

#include "affinity/column_sums.hpp"
#include "affinity/power_graph.hpp"

// With T the ties and O the diagonal of each sample's strongest, the vectors are the columns of
// T + O. Column j of their inner products is Σ_a T_aj (T + O)_:a + O_jj T_:j, off the diagonal.
namespace subspan {
namespace {

// A sample with more ties than this, and than 8 times the mean, is a hub.
constexpr Index kHubTies = 1024;
constexpr Index kIntroduced = 128;

// A hub would introduce each of its h samples to all the others, at a cost of h². So it introduces
// only those in whose vectors it weighs most. Its other ties still count in the cosine of any pair
// that meets some other way.
struct Hubs {
  Indices number;     // Of each sample among the hubs, or −1. It is empty if there are no hubs.
  Sparse introduced;  // Samples x hubs.
  Sparse others;      // Hubs x samples.

  Hubs(const SparseView& ties, const Vector& scales, Index neighbors) {
    const Index n = ties.cols(), count = kIntroduced + neighbors;
    const Index most = std::max({kHubTies, 8 * ties.nonZeros() / n, count});
    const int* starts = ties.outerIndexPtr();
    std::vector<int> hubs;
    for (int j = 0; j < n; ++j) {
      if (starts[j + 1] - starts[j] > most) hubs.push_back(j);
    }
    if (hubs.empty()) return;
    number.setConstant(n, -1);
    for (int h = 0; h < std::ssize(hubs); ++h) number[hubs[h]] = h;
    const auto side = [&](bool is_introduced) {
      return build_columns(n, std::ssize(hubs), 1, [&](Block block, ColumnWriter& writer) {
        std::vector<Entry> all;
        for (SparseView::InnerIterator tie(ties, hubs[block.begin]); tie; ++tie) {
          all.push_back({int(tie.index()), tie.value()});
        }
        std::stable_sort(all.begin(), all.end(), [&](const Entry& a, const Entry& b) {
          return a.value * scales[a.index] > b.value * scales[b.index];
        });
        writer.append(is_introduced ? std::span(all).first(count) : std::span(all).subspan(count));
      });
    };
    introduced = side(true);
    others = side(false).transpose();
  }

  int of(Index sample) const { return number.size() > 0 ? number[sample] : -1; }
};

// On a large graph, each tied sample's column is a cache miss, and so is finding where it starts.
void prefetch_after(const SparseView& ties, Index j) {
  if (j + 2 >= ties.cols()) return;
  const int *starts = ties.outerIndexPtr(), *rows = ties.innerIndexPtr();
  for (int at = starts[j + 2]; at < starts[j + 3]; ++at) __builtin_prefetch(starts + rows[at]);
  for (int at = starts[j + 1]; at < starts[j + 2]; ++at) {
    const int first = starts[rows[at]];
    __builtin_prefetch(rows + first);
    __builtin_prefetch(ties.valuePtr() + first);
    __builtin_prefetch(ties.valuePtr() + starts[rows[at] + 1]);
  }
}

// Each sample's largest squared cosines.
Sparse largest_cosines(const SparseView& ties, Index neighbors) {
  const Index n = ties.cols();
  const int *starts = ties.outerIndexPtr(), *rows = ties.innerIndexPtr();
  Vector strongest(n), scales(n);
  parallel_for(n, 4096, [&](Index j) {
    const Eigen::Map<const Vector> column(ties.valuePtr() + starts[j], starts[j + 1] - starts[j]);
    strongest[j] = column.size() > 0 ? column.maxCoeff() : 0;
    scales[j] = std::sqrt(std::inner_product(column.begin(), column.end(), column.begin(),
                                             strongest[j] * strongest[j]));
  });
  scales = reciprocal_or_zero(scales);
  const Hubs hubs(ties, scales, neighbors);

  struct Workspace {
    ColumnSums sums;
    std::vector<double> to_hubs;
  };
  PerThread<Workspace> workspaces;
  return build_columns(n, n, 256, [&](Block block, ColumnWriter& writer) {
    Workspace& work = workspaces[block];
    work.sums.resize(n);
    work.to_hubs.resize(hubs.introduced.cols());
    writer.entries.reserve(block.size * std::min<Index>(neighbors, 64));
    for (Index j = block.begin; j < block.end(); ++j) {
      if (n > 16384) prefetch_after(ties, j);
      bool meets_hubs = false;
      for (int at = starts[j]; at < starts[j + 1]; ++at) {
        const double tie = ties.valuePtr()[at], mutual = strongest[rows[at]] + strongest[j];
        work.sums.add(rows + at, &mutual, 1, tie);
        if (const int hub = hubs.of(rows[at]); hub >= 0) {
          work.sums.add(view(hubs.introduced), hub, tie);
          work.to_hubs[hub] = tie;
          meets_hubs = true;
        } else {
          work.sums.add(ties, rows[at], tie);
        }
      }
      const auto squared_cosine = [&, own = scales[j]](int i, double sum) {
        if (meets_hubs && sum > 0) {
          for (Sparse::InnerIterator tie(hubs.others, i); tie; ++tie) {
            sum += tie.value() * work.to_hubs[tie.index()];
          }
        }
        const double cosine = sum * scales[i] * own;
        return i == j ? 0 : cosine * cosine;
      };
      writer.append(work.sums.take_largest(neighbors, squared_cosine));
      for (int at = starts[j]; meets_hubs && at < starts[j + 1]; ++at) {
        if (const int hub = hubs.of(rows[at]); hub >= 0) work.to_hubs[hub] = 0;
      }
    }
  });
}

}  // namespace

Sparse shared_neighbour_affinity(const SparseView& kept, Index neighbors) {
  const Sparse cosines = largest_cosines(view(scaled_affinity(kept, ColumnScale::kL1)), neighbors);
  return scaled_affinity(cosines, ColumnScale::kL1);
}

}  // namespace subspan
