// The neighbour search, and the local kernel solve on its result.
#include "neighbours/neighbours.hpp"

#include "harness.hpp"
#include "representation/local_kernel_lsr.hpp"

namespace subspan::bench {
namespace {

constexpr Index kCount = 30;

}  // namespace

void add_neighbours() {
  add_with_large("neighbours",
                 [](const View& x) { return [x] { return nearest_neighbours(x, kCount); }; });
  add_with_large("neighbour_index",
                 [](const View& x) { return [x] { return neighbour_index(x); }; });
  add_with_large("query_index", [](const View& x) {
    return [x, index = neighbour_index(x)] { return query_index(index, x, x, kCount); };
  });
  add_with_large("kernellsr_local", [](const View& x) {
    return [x, found = nearest_neighbours(x, kCount)] {
      return local_kernel_lsr(x, view(found.indices), {0.3, 1});
    };
  });
}

}  // namespace subspan::bench
