#include "neighbours/sparse_index.hpp"

#include <utility>

#include "linalg/top_k.hpp"
#include "neighbours/cells.hpp"
#include "neighbours/content_order.hpp"
#include "neighbours/frame.hpp"
#include "neighbours/sparse_distances.hpp"

namespace subspan::neighbours {
namespace {

// Each query may read this many postings, or more while all the samples' stay within kFreePostings.
constexpr double kAffordablePostings = 8192;
constexpr double kFreePostings = 2e8;

// The list of a feature, or −1.
Index list_of(std::span<const int> features, int feature) {
  if (features.empty()) return feature;
  const auto place = std::ranges::lower_bound(features, feature);
  return place != features.end() && *place == feature ? place - features.begin() : -1;
}

// With more features than entries, only those in use get a list. Feature 0 always does.
std::vector<int> listed_features(const SparseView& x) {
  if (x.rows() <= x.nonZeros()) return {};
  std::vector<int> features(x.innerIndexPtr(), x.innerIndexPtr() + x.nonZeros());
  features.push_back(0);
  std::ranges::sort(features);
  features.erase(std::unique(features.begin(), features.end()), features.end());
  return features;
}

// One thread's search. It sums aᵀb over the lists of the query's features, and measures the samples
// that seem nearest. A sample that shares no feature can only be near by being short.
class Search {
 public:
  void find(const SparseIndex& index, const SparseView& x, const SparseView& queries, Index query,
            Index count, double budget) {
    const bool is_complete = sum_products(index, queries, query, budget);
    const Index wanted = std::min(is_complete ? count + 2 : 3 * count + 16, x.cols());
    for (const int id : index.shortest.first(wanted)) add_product(id, 0);
    best_.reset({wanted, false, -kInfinity}, -1);
    for (const int id : std::span(met_).first(met_count_)) {
      best_.offer(id, 2 * products_[id] - index.squared_lengths[id]);
      products_[id] = 0, is_met_[id] = false;
    }

    ids_.clear();
    for (const Entry& entry : best_.finish()) ids_.push_back(entry.index);
    if (!is_complete) add_copies(index, x, content_hash(queries, query), count);
    std::ranges::sort(ids_);
    ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
    distances_.measure_from(queries, query);
    candidates.clear();
    for (const int id : ids_) candidates.push_back({0, index.samples[id]});
    for (Candidate& other : candidates) other.squared_distance = distances_.to(x, other.sample);
    sort_candidates(candidates);
    is_exact &= is_complete;
  }

  std::vector<Candidate> candidates;
  bool is_exact = true;

 private:
  struct Term {
    std::span<const Posting> postings;
    double value;
  };

  void add_product(int id, double product) {
    met_[met_count_] = id;
    met_count_ += !std::exchange(is_met_[id], true);
    products_[id] += product;
  }

  // The lists share the budget in proportion to the query's squared values, and what a short list
  // leaves goes to the others. Returns whether all postings were read.
  bool sum_products(const SparseIndex& index, const SparseView& queries, Index query,
                    double budget) {
    const std::size_t n = index.samples.size();
    products_.resize(n), is_met_.resize(n), met_.resize(n + 1);
    met_count_ = 0;
    terms_.clear();
    double unread = 0;
    for (SparseView::InnerIterator entry(queries, query); entry; ++entry) {
      const Index list = list_of(index.features, entry.index());
      const double value = clipped(float(entry.value() * index.scale));
      if (list < 0 || value == 0) continue;
      const int begin = index.starts[list], length = index.starts[list + 1] - begin;
      terms_.push_back({index.postings.subspan(begin, length), value});
      unread += length;
    }
    const bool is_complete = unread <= budget;
    if (!is_complete) share(budget);
    for (const auto& [postings, value] : terms_) {
      for (const Posting& posting : postings) add_product(posting.id, value * posting.value);
    }
    return is_complete;
  }

  void share(double budget) {
    const auto weight = [](const Term& term) { return term.value * term.value; };
    std::ranges::sort(terms_, {},
                      [&](const Term& t) { return double(t.postings.size()) / weight(t); });
    double weights = 0;
    for (const Term& term : terms_) weights += weight(term);
    for (Term& term : terms_) {
      const double allowed = budget * weight(term) / std::max(weights, weight(term));
      term.postings = term.postings.first(std::min(term.postings.size(), std::size_t(allowed)));
      budget = std::max(budget - double(term.postings.size()), 0.0);
      weights -= weight(term);
    }
  }

  void add_copies(const SparseIndex& index, const SparseView& x, Hash hash, Index count) {
    const auto hash_of = [&](int sample) { return content_hash(x, sample); };
    Index id = std::ranges::lower_bound(index.samples, hash, {}, hash_of) - index.samples.begin();
    const Index end = std::min(id + count, x.cols());
    for (; id < end && hash_of(index.samples[id]) == hash; ++id) ids_.push_back(int(id));
  }

  std::vector<Term> terms_;
  std::vector<double> products_;
  std::vector<short> is_met_;
  std::vector<int> met_, ids_;
  Index met_count_ = 0;
  TopK best_;
  SparseDistances distances_;
};

}  // namespace

SparseIndex sparse_index(const SparseView& x) {
  const int n = int(x.cols());
  std::vector<int> samples = content_order(x).items, features = listed_features(x);
  std::vector<double> sizes(n), squared_lengths(n);
  parallel_for(n, 1024, [&](Index j) {
    for (SparseView::InnerIterator entry(x, j); entry; ++entry) {
      sizes[j] = std::max(sizes[j], std::abs(entry.value()));
    }
  });
  const double scale = scale_for(std::move(sizes));

  Groups<Posting> lists;
  lists.fill(features.empty() ? x.rows() : std::ssize(features), [&](auto add) {
    for (int id = 0; id < n; ++id) {
      double squares = 0;
      for (SparseView::InnerIterator entry(x, samples[id]); entry; ++entry) {
        const float value = clipped(float(entry.value() * scale));
        add(list_of(features, entry.index()), {id, value});
        squares += double(value) * value;
      }
      squared_lengths[id] = squares;
      if (id % 256 == 0) poll();
    }
  });
  parallel_for(lists.size(), 16, [&](Index list) {
    std::ranges::sort(lists[list], {}, [](Posting p) { return -std::abs(p.value); });
  });
  std::vector<int> shortest = first_indices(n);
  std::ranges::sort(shortest, {}, [&](int id) { return squared_lengths[id]; });
  return {Shared<int>::own(std::move(samples)),
          Shared<int>::own(std::move(features)),
          Shared<int>::own(std::move(lists.starts)),
          Shared<Posting>::own(std::move(lists.items)),
          Shared<double>::own(std::move(squared_lengths)),
          Shared<int>::own(std::move(shortest)),
          scale};
}

Neighbours query(const SparseIndex& index, const SparseView& x, const SparseView& queries,
                 Index count, bool skips_own, bool exact) {
  const double budget = exact || x.cols() <= kMostExact
                            ? kInfinity
                            : std::max(kAffordablePostings, kFreePostings / double(x.cols()));
  Neighbours answers = allocate_answers(count, queries.cols(), true);
  PerThread<Search> searches;
  std::atomic<bool> is_exact = true;
  parallel_blocks(queries.cols(), 16, [&](Block block) {
    Search& search = searches[block];
    for (Index j = block.begin; j < block.end(); ++j) {
      search.find(index, x, queries, j, count + skips_own, budget);
      answer(answers, j, search.candidates, skips_own ? j : -1);
    }
    if (!search.is_exact) is_exact = false;
  });
  answers.is_exact = is_exact;
  return answers;
}

}  // namespace subspan::neighbours
