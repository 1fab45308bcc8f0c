// A projection of wide points, in which to find candidates for their neighbours.
#pragma once

#include "neighbours/cells.hpp"

namespace subspan::neighbours {

inline constexpr Index kSketchAxes = 128;
inline constexpr Index kSketchSamples = 2048;

// How many of the nearest in a sketch to compare in full, for `count` neighbours.
inline Index sketch_candidates(Index count) { return count + count / 2 + 6; }

// The principal axes of kSketchSamples points, in panels. There are none if they lose neighbours.
Shared<float> sketch_axes(const Points& points);

// Writes kSketchAxes coordinates for each point. Unlike BLAS, it rounds alike in any batch.
void project(std::span<const float> axes, const Points& points, float* out);

}  // namespace subspan::neighbours
