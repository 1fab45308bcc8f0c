// The steps around the stages: preparing rows, and scoring and describing clusters.
#include "data/axes.hpp"
#include "data/bulk.hpp"
#include "data/copies.hpp"
#include "data/summaries.hpp"
#include "harness.hpp"
#include "model/coding_rate.hpp"
#include "model/subspace.hpp"

namespace subspan::bench {

void add_rows() {
  add("summarise", [](const View& x) { return [x] { return summarise(x); }; });
  add("bulk", [](const View& x) { return [x] { return find_bulk(x, 1); }; });
  add("near_copies", [](const View& x) {
    return [x, order = positions(x)] { return near_copies(x, order, {true, 24}); };
  });
  add("leading_axes", [](const View& x) {
    return [x, placement = Placement{1, find_bulk(x, 1).centre, 4}] {
      return leading_axes(x, placement, 25);
    };
  });
  add("coding_rates", [](const View& x) {
    return [x, labels = planted_labels(x)] { return coding_rates(x, labels, Vector::Ones(2)); };
  });
  add("subspaces", [](const View& x) {
    return [x, labels = planted_labels(x)] {
      return fit_subspaces(x, labels, Indices::Ones(x.cols()), false);
    };
  });
}

}  // namespace subspan::bench
