// Turns samples of any storage and magnitude into the float32 points that are searched.
#pragma once

#include "neighbours/cells.hpp"

namespace subspan::neighbours {

// A point is scale (x − origin), or in a sketch its products with some principal axes.
struct Frame {
  Shared<double> origin;
  double scale = 1;
  Shared<float> axes;  // In panels, and empty unless the points are a sketch.

  bool is_sketch() const { return !axes.empty(); }
};

// Wide samples get a sketch if `may_sketch`, and if a subset keeps its neighbours in it.
Frame fit_frame(const AnyView& x, bool may_sketch);

// The points borrow `x` if the frame would leave it as it is.
struct FramedPoints : Points {
  std::shared_ptr<const MatrixOf<float>> owner;
};

FramedPoints to_points(const Frame& frame, const AnyView& x);

// The power of two that brings the median of the positive sizes near one, or one if it is near
// enough.
double scale_for(std::vector<double> sizes);

void read_sample(const AnyView& x, Index j, Vector& out);

}  // namespace subspan::neighbours
