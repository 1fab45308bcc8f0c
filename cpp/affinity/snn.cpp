#include "affinity/snn.hpp"

#include "affinity/column_sums.hpp"
#include "affinity/symmetric.hpp"
#include "runtime/compiler.hpp"

// With T the ties, O the diagonal of each sample's strongest, and S the diagonal that scales the
// columns of T + O to unit length, the cosines are S (T + O)² S. Off the diagonal, their column j
// is S_jj Σ_a T_aj ((ST)_:a + S_aa (O_aa + O_jj) e_a).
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

  Hubs(const SparseView& ties, Index neighbors) {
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
        std::stable_sort(all.begin(), all.end(),
                         [](const Entry& a, const Entry& b) { return a.value > b.value; });
        writer.append(is_introduced ? std::span(all).first(count) : std::span(all).subspan(count));
      });
    };
    introduced = side(true);
    others = side(false).transpose();
  }

  int of(Index sample) const { return number.size() > 0 ? number[sample] : -1; }
};

struct Sample {
  double strongest, scale;  // Its entries of O and S.
};

std::vector<Sample> samples_of(const Sparse& ties) {
  std::vector<Sample> samples(ties.cols());
  parallel_for(ties.cols(), 4096, [&](Index j) {
    double strongest = 0, squares = 0;
    for (Sparse::InnerIterator tie(ties, j); tie; ++tie) {
      strongest = std::max(strongest, tie.value());
      squares += tie.value() * tie.value();
    }
    samples[j] = {strongest, squares > 0 ? 1 / std::sqrt(squares + strongest * strongest) : 0};
  });
  return samples;
}

// On a large graph, each tied sample's column is a cache miss, and so is finding where it starts.
void prefetch_after(const SparseView& ties, const Sample* samples, Index j) {
  if (j + 2 >= ties.cols()) return;
  const int *starts = ties.outerIndexPtr(), *rows = ties.innerIndexPtr();
  for (int at = starts[j + 2]; at < starts[j + 3]; ++at) prefetch(starts + rows[at]);
  for (int at = starts[j + 1]; at < starts[j + 2]; ++at) {
    const int first = starts[rows[at]], end = starts[rows[at] + 1];
    prefetch(samples + rows[at]);
    prefetch(rows + first);
    prefetch(rows + end);
    for (const int entry : {first, first + (end - first) / 2, end})
      prefetch(ties.valuePtr() + entry);
  }
}

// Each sample's largest squared cosines.
Sparse largest_cosines(const Sparse& ties, Index neighbors) {
  const Index n = ties.cols();
  const int *starts = ties.outerIndexPtr(), *rows = ties.innerIndexPtr();
  const std::vector<Sample> samples = samples_of(ties);
  Vector values = allocate_vector(ties.nonZeros());
  parallel_for(values.size(), grain(1),
               [&](Index at) { values[at] = samples[rows[at]].scale * ties.valuePtr()[at]; });
  const SparseView scaled(n, n, values.size(), starts, rows, values.data());
  const Hubs hubs(scaled, neighbors);

  struct Workspace {
    ColumnSums sums;
    std::vector<double> to_hubs;
  };
  PerThread<Workspace> workspaces;
  return build_columns(n, n, 256, [&](Block block, ColumnWriter& writer) {
    Workspace& work = workspaces[block];
    work.to_hubs.resize(hubs.introduced.cols());
    writer.entries.reserve(block.size * std::min<Index>(neighbors, 64));
    for (Index j = block.begin; j < block.end(); ++j) {
      if (n > 16384) prefetch_after(scaled, samples.data(), j);
      Index terms = 0;
      for (int at = starts[j]; at < starts[j + 1]; ++at) {
        const int a = rows[at];
        terms += 1 + (hubs.of(a) >= 0 ? kIntroduced + neighbors : starts[a + 1] - starts[a]);
      }
      work.sums.begin(n, terms);
      bool meets_hubs = false;
      for (int at = starts[j]; at < starts[j + 1]; ++at) {
        const int a = rows[at];
        const double tie = samples[j].scale * ties.valuePtr()[at];
        const double mutual = samples[a].scale * (samples[a].strongest + samples[j].strongest);
        work.sums.add(&a, &mutual, 1, tie);
        if (const int hub = hubs.of(a); hub >= 0) {
          work.sums.add(view(hubs.introduced), hub, tie);
          work.to_hubs[hub] = tie;
          meets_hubs = true;
        } else {
          work.sums.add(scaled, a, tie);
        }
      }
      writer.append(work.sums.take_largest(neighbors, [&](int i, double cosine) {
        if (meets_hubs) {
          for (Sparse::InnerIterator tie(hubs.others, i); tie; ++tie) {
            cosine += tie.value() * work.to_hubs[tie.index()];
          }
        }
        return i == j ? 0 : cosine * cosine;
      }));
      for (int at = starts[j]; meets_hubs && at < starts[j + 1]; ++at) {
        if (const int hub = hubs.of(rows[at]); hub >= 0) work.to_hubs[hub] = 0;
      }
    }
  });
}

}  // namespace

Sparse shared_neighbour_affinity(const SparseView& kept, Index neighbors) {
  const Sparse cosines = largest_cosines(scaled_affinity(kept, ColumnScale::kL1), neighbors);
  return scaled_affinity(cosines, ColumnScale::kL1);
}

}  // namespace subspan
