#include "dictionary/kinds.hpp"
#include "linalg/products.hpp"
#include "optimise/columns.hpp"

namespace subspan {
namespace {

// The sparse kernel runs at about this share of a dense product's rate.
constexpr double kSparseRate = 0.35;
// Streaming one entry of a cached Gram matrix takes as long as this many float32 multiply-adds.
constexpr double kLookupCost = 6;
// Past this size, the halved traffic of a float32 Gram matrix outweighs the exact look-ups.
constexpr double kExactGramBytes = 150e6;

template <class T>
double entries_per_sample(const ViewOf<T>& x) {
  const auto sample = x(Eigen::all, Eigen::seq(0, x.cols() - 1, block_count(x.cols(), 256)));
  return double((sample.array() != 0).count()) / double(sample.cols());
}

double entries_per_sample(const SparseView& x) { return double(x.nonZeros()) / double(x.cols()); }

template <class T>
std::unique_ptr<Dictionary> uncached(const ViewOf<T>& x, bool is_sparse) {
  return is_sparse ? sparse_dictionary(sparse_from_dense(x)) : dense_dictionary(x);
}

std::unique_ptr<Dictionary> uncached(const SparseView& x, bool) { return sparse_dictionary(x); }

template <class X>
std::unique_ptr<Dictionary> choose(const X& x, const Workload& work) {
  // Costs are float32 multiply-adds for each atom of the dictionary.
  const double n = double(x.cols()), d = double(x.rows());
  const double sparse_cost = entries_per_sample(x) / kSparseRate;
  const double product_cost =
      std::is_same_v<X, SparseView> ? sparse_cost : std::min(d, sparse_cost);
  const double screens = double(work.fits) * work.screens;
  // Without an exact cache, each screen comes with a Gram matrix of some three times the atoms.
  const double inner_cost = screens * 18 * work.atoms * work.atoms * product_cost / n;
  const double lookups = screens * work.atoms * kLookupCost;
  const double plain = screens * product_cost + inner_cost;
  if (8 * n * n <= std::min(work.cache_bytes, kExactGramBytes) &&
      (n <= 512 || n * product_cost + 2 * lookups < plain)) {
    return gram_dictionary(gram_as<double>(x));
  }
  auto exact = uncached(x, sparse_cost < d);
  if (4 * n * n <= work.cache_bytes && n * product_cost / 2 + lookups + inner_cost < plain) {
    return rounded_gram_dictionary(gram_as<float>(x), std::move(exact));
  }
  return exact;
}

}  // namespace

std::unique_ptr<Dictionary> make_dictionary(const AnyView& x, const Workload& workload) {
  return std::visit(
      [&](const auto& matrix) {
        auto dictionary = choose(matrix, workload);
        for (Index j = 0; j < matrix.cols(); ++j) {
          dictionary->longest_atom =
              std::max<double>(dictionary->longest_atom, matrix.col(j).norm());
        }
        return dictionary;
      },
      x);
}

Solution<Sparse> fit_samples(const Dictionary& dictionary, Range samples,
                             const std::function<History(std::span<Fit>, Scratch&)>& solve) {
  PerThread<Scratch> scratch;
  const Index batch = dictionary.batch();
  const Index task = std::min(std::max<Index>(batch, 32), block_count(samples.size, 8));
  return solve_columns(dictionary.size(), samples.size, task, [&](Block block, auto& writer) {
    History history{{0.0}};
    std::vector<Entry> column;
    for (Index first = block.begin; first < block.end(); first += batch) {
      std::vector<Fit> fits(std::min(batch, block.end() - first));
      for (Index j = 0; j < std::ssize(fits); ++j) fits[j].sample = int(samples.begin + first + j);
      history += solve(fits, scratch[block]);
      for (const Fit& fit : fits) {
        column.clear();
        for (std::size_t k = 0; k < fit.atoms.size(); ++k) {
          column.push_back({fit.atoms[k], fit.weights[k]});
        }
        writer.append(column);
      }
    }
    return history;
  });
}

Vector coherences(const AnyView& x) {
  const auto dictionary = make_dictionary(x, {0, 1, 0, 0});
  Vector largest = Vector::Zero(dictionary->size());
  fit_samples(*dictionary, {0, largest.size()}, [&](std::span<Fit> fits, Scratch& scratch) {
    std::vector<Fit*> all;
    for (Fit& fit : fits) {
      fit.candidates.reset({4}, fit.sample);  // A few, in case rounding swaps the first places.
      all.push_back(&fit);
    }
    dictionary->screen(all, scratch);
    for (Fit& fit : fits) {
      std::vector<int> atoms;
      for (const Entry& entry : fit.candidates.finish()) atoms.push_back(entry.index);
      if (atoms.empty()) continue;
      dictionary->inner(atoms, {&fit.sample, 1}, scratch.gram, scratch);
      largest[fit.sample] = scratch.gram.cwiseAbs().maxCoeff();
    }
    return History{};
  });
  return largest;
}

}  // namespace subspan
