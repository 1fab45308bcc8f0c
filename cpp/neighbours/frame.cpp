#include "neighbours/frame.hpp"

#include <cmath>

#include "linalg/quantile.hpp"
#include "neighbours/content_order.hpp"
#include "neighbours/sketch.hpp"
#include "runtime/parallel.hpp"

namespace subspan::neighbours {
namespace {

constexpr Index kTypicalSamples = 15;

void standardise(const Frame& frame, const Vector& sample, float* out) {
  vectorised([out, x = sample.data(), origin = frame.origin.data(), scale = frame.scale,
              d = sample.size()](auto) SUBSPAN_INLINE {
#pragma omp simd
    for (Index i = 0; i < d; ++i) out[i] = clipped(float((x[i] - origin[i]) * scale));
  });
}

// A coordinate's origin is zero unless nearly all samples lie close to one other value. Taking
// that off is exact, and leaves float32's digits for what differs.
Vector find_origin(const Matrix& typical) {
  const Index m = typical.cols();
  const auto a = typical.col(0), b = typical.col(m / 2), c = typical.col(m - 1);
  const Eigen::ArrayXd median = a.cwiseMin(b).cwiseMax(a.cwiseMax(b).cwiseMin(c));
  Eigen::ArrayXd far = Eigen::ArrayXd::Zero(typical.rows());
  for (Index j = 0; j < m; ++j) {
    far += ((typical.col(j).array() - median).abs() > median.abs() / 4).cast<double>();
  }
  return (3 * far <= double(m)).select(median, 0);
}

// Distinct samples come first, so that many copies of one do not set the frame.
std::vector<int> subset(Groups<>& copies, Index size) {
  std::vector<int> chosen = leaders(copies);
  for (Index group = 0; group < copies.size(); ++group) {
    for (const int j : copies[group].subspan(1)) {
      if (std::ssize(chosen) < size) chosen.push_back(j);
    }
  }
  chosen.resize(std::min(size, std::ssize(chosen)));
  return chosen;
}

bool leaves_alone(const Frame& frame, const Points& x) {
  const bool has_origin = std::ranges::any_of(frame.origin, [](double v) { return v != 0; });
  if (frame.is_sketch() || frame.scale != 1 || has_origin) return false;
  return 0 == parallel_sum(x.size(), 1 << 16, 0, [&](Block block) {
           int changed = 0;
           for (const float value : std::span(x.data() + block.begin, block.size))
             changed |= clipped(value) != value;
           return changed;
         });
}

}  // namespace

double scale_for(std::vector<double> sizes) {
  std::erase_if(sizes, [](double size) { return !(size > 0); });
  if (sizes.empty()) return 1;
  const int exponent = std::clamp(std::ilogb(quantile(sizes, 0.5)), -1000, 1000);
  return std::abs(exponent) < 16 ? 1 : std::ldexp(1.0, -exponent);
}

void read_sample(const AnyView& x, Index j, Vector& out) {
  std::visit([&](const auto& matrix) { out = matrix.col(j).template cast<double>(); }, x);
}

Frame fit_frame(const AnyView& x, bool may_sketch) {
  const Index d = shape_of(x).features;
  Groups<> copies = content_order(x);
  const std::vector<int> chosen = subset(copies, kSketchSamples);
  Vector sample(d);
  Matrix typical(d, std::min(kTypicalSamples, std::ssize(chosen)));
  for (Index j = 0; j < typical.cols(); ++j) {
    read_sample(x, chosen[j], sample);
    typical.col(j) = sample;
  }
  const Vector origin = find_origin(typical);
  const Vector sizes = (typical.colwise() - origin).cwiseAbs().colwise().maxCoeff();
  Frame frame{Shared<double>::own(origin), scale_for({sizes.begin(), sizes.end()}), {}};
  if (may_sketch && d >= 3 * kSketchAxes && copies.size() >= kSketchSamples) {
    MatrixOf<float> points(d, kSketchSamples);
    for (Index j = 0; j < kSketchSamples; ++j) {
      read_sample(x, chosen[j], sample);
      standardise(frame, sample, points.col(j).data());
    }
    frame.axes = sketch_axes(view(points));
  }
  return frame;
}

FramedPoints to_points(const Frame& frame, const AnyView& x) {
  if (const auto* same = std::get_if<Points>(&x); same && leaves_alone(frame, *same))
    return {*same, nullptr};
  const Index d = shape_of(x).features, n = shape_of(x).samples;
  MatrixOf<float> points = allocate<float>(frame.is_sketch() ? kSketchAxes : d, n);
  parallel_blocks(n, std::max<Index>(32, grain(d)), [&](Block block) {
    Vector sample(d);
    MatrixOf<float> wide(d, frame.is_sketch() ? block.size : 0);
    float* const out = points.col(block.begin).data();
    for (Index j = 0; j < block.size; ++j) {
      read_sample(x, block.begin + j, sample);
      standardise(frame, sample, (frame.is_sketch() ? wide.data() : out) + j * d);
    }
    if (frame.is_sketch()) project(frame.axes, view(wide), out);
  });
  const auto owner = std::make_shared<const MatrixOf<float>>(std::move(points));
  return {view(*owner), owner};
}

}  // namespace subspan::neighbours
