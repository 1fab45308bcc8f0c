// Communities, merged by average linkage. Unlike a normalised cut, this has no wish for clusters of
// equal size.
#pragma once

#include <cstdint>

#include "spectral/level.hpp"

namespace subspan {

struct HierarchyOptions {
  int finest;    // The communities are found at a resolution that gives at least this many,
  int coarsest;  // and merged until this many are left.
  std::uint64_t seed = 0;
};

struct Hierarchy {
  Labels labels;
  // Entry c is the resolution below which modularity gains from merging c + 1 clusters into c. It
  // is infinite for a merge that was not made, as there were never that many.
  std::vector<double> resolutions;
  std::vector<double> shares;  // Of all mass, in the lighter of the two clusters of that merge.
};

// A stray community, with under 2% of the mass that `finest` equal clusters would have, or of one
// node that stands for one row, is merged first.
Hierarchy merge_communities(const Level& level, const HierarchyOptions& options);

}  // namespace subspan
