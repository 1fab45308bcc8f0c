#include "representation/omp_search.hpp"

#include "neighbours/content_order.hpp"
#include "neighbours/frame.hpp"
#include "neighbours/partition.hpp"

namespace subspan {
namespace {

using namespace neighbours;

// A residual lies further from the atoms than they do from each other, and so needs more probes.
constexpr Index kProbes = 32;
constexpr Index kMostScanned = 2 * kProbes * kCellSize;
// With more, the cells say too little about a residual, and shortlists reach a lower objective.
constexpr Index kMostFeatures = 128;
// The sample itself may be one of them.
constexpr Index kFoundPerSign = 2;

class SearchedDictionary final : public Dictionary {
 public:
  explicit SearchedDictionary(const AnyView& x) : x_(x), exact_(make_dictionary(x, {0, 0, 0, 0})) {
    longest_atom = exact_->longest_atom;
    const std::vector<double> origin(shape_of(x).features);
    const FramedPoints atoms = to_points({std::span(origin), 1, {}}, x);
    Groups<> copies = content_order(Points(atoms));
    for (Index group = 0; group < copies.size(); ++group) {
      // A zero atom would be nearer than any whose cosine is below 1/2.
      if (atoms.col(copies[group].front()).isZero(0)) continue;
      first_copies_.push_back(copies[group].front());
      last_copies_.push_back(copies[group].back());
    }
    levels_ = partition(atoms, first_copies_, kMostScanned);
  }

  Index size() const override { return exact_->size(); }
  Index batch() const override { return 512; }

  void inner(std::span<const int> rows, std::span<const int> cols, Matrix& out,
             Scratch& scratch) const override {
    exact_->inner(rows, cols, out, scratch);
  }

  void screen(std::span<Fit* const> fits, Scratch& scratch) const override {
    if (first_copies_.empty()) return;
    const Index count = std::ssize(fits);
    MatrixOf<float>& queries = scratch.residuals;
    queries.resize(shape_of(x_).features, 2 * count);
    Vector residual, atom;
    for (Index j = 0; j < count; ++j) {
      read_sample(x_, fits[j]->sample, residual);
      for (std::size_t k = 0; k < fits[j]->atoms.size(); ++k) {
        read_sample(x_, fits[j]->atoms[k], atom);
        residual -= fits[j]->weights[k] * atom;
      }
      residual.normalize();
      queries.col(2 * j) = residual.cast<float>();
      queries.col(2 * j + 1) = -queries.col(2 * j);
    }
    CellSearch search;
    const ViewOf<Key> found = search.nearest(
        levels_, view(queries), std::min(kFoundPerSign, std::ssize(first_copies_)), kProbes);
    for (Index query = 0; query < 2 * count; ++query) {
      Fit& fit = *fits[query / 2];
      for (const Key key : found.col(query)) {
        const int first = first_copies_[id_of(key)];
        fit.candidates.offer(first == fit.sample ? last_copies_[id_of(key)] : first,
                             1 - distance_of(key) / 2.0);
      }
    }
  }

 private:
  AnyView x_;
  std::unique_ptr<Dictionary> exact_;
  std::vector<int> first_copies_, last_copies_;  // The atoms that each id stands for.
  std::vector<Cells> levels_;
};

}  // namespace

bool suits_search(const AnyView& x) {
  return shape_of(x).samples > kMostScanned && shape_of(x).features <= kMostFeatures;
}

std::unique_ptr<Dictionary> searched_dictionary(const AnyView& x) {
  return std::make_unique<SearchedDictionary>(x);
}

}  // namespace subspan
