#include "data/copies.hpp"

#include <span>

#include "linalg/groups.hpp"
#include "linalg/quantile.hpp"
#include "linalg/random.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

constexpr Index kSketch = 16;  // The length of a sample's sketch.
constexpr Index kProbes = 24;  // The samples whose distances set the radius of a group.
constexpr Index kLeaf = 12;    // Within this many samples, all pairs are compared.
constexpr Index kMostCopies = 2000;
// A copy lies within kRare times the usual distance to a neighbour. That rises to about kCommon if
// a share kCommonShare of the probes have such company.
constexpr double kRare = 0.01, kCommon = 1.0 / 3;
constexpr double kCommonShare = 0.25;
constexpr double kRounding = 1e-6;  // Of a unit row in float32.

using Sketches = Eigen::Matrix<double, kSketch, Eigen::Dynamic>;

// The samples in the given order, with a short sketch of each whose distances are about the true
// ones. The sketches propose pairs, and the true distance decides.
template <class X>
class Points {
 public:
  Points(const X& x, const Indices& order, bool is_unit)
      : sketches(kSketch, x.cols()), x_(x), order_(order), is_unit_(is_unit) {
    parallel_for(x.cols(), 256, [&](Index j) {
      auto sketch = sketches.col(j);
      sketch.setZero();
      for (Eigen::InnerIterator<X> entry(x, order[j]); entry; ++entry) {
        // Each run of 16 features is rotated and signed afresh, so no two in a run collide.
        const auto bits = std::uint64_t(entry.index() / kSketch) * 0x9e3779b97f4a7c15;
        const Index lane = (entry.index() + Index(bits >> 60)) % kSketch;
        sketch[lane] += double(entry.value()) * (1 - double(bits >> (40 + lane) & 2));
      }
      if (is_unit &&
          sketch.dot(Eigen::Vector<double, kSketch>::LinSpaced(1, 2.7).cwiseSqrt()) < 0) {
        sketch = -sketch;
      }
    });
  }

  double distance(Index i, Index j) const {
    const auto a = x_.col(order_[i]).template cast<double>();
    const auto b = x_.col(order_[j]).template cast<double>();
    const double apart = (a - b).norm();
    return is_unit_ && apart > 1 ? std::min(apart, (a + b).norm()) : apart;
  }

  Sketches sketches;

 private:
  const X& x_;
  const Indices& order_;
  bool is_unit_;
};

// Where a sample's sorted distances jump most: to its last copy, and to the first other sample.
struct Jump {
  double inner = 0, outer = 0;  // `inner` is −1 if there is no copy.
};

template <class X>
Jump jump_around(const Points<X>& points, Index probe, Index most) {
  const Sketches& sketches = points.sketches;
  std::vector<std::pair<double, int>> near(sketches.cols());
  for (int j = 0; j < sketches.cols(); ++j) {
    near[j] = {(sketches.col(j) - sketches.col(probe)).squaredNorm(), j};
  }
  // The probe is among the nearest, at a distance of zero.
  const Index count = std::min(most + 2, sketches.cols());
  std::nth_element(near.begin(), near.begin() + count - 1, near.end());
  Vector distances(count);
  for (Index i = 0; i < count; ++i) distances[i] = points.distance(probe, near[i].second);
  std::sort(distances.begin(), distances.end());
  // Along a line the nearest neighbour is often three times closer than the next by chance, so one
  // copy must stand out more than several.
  for (Index i = count - 2; i > 0; --i) {
    const double ratio = i == 1 ? kCommon * kCommon : kCommon;
    if (distances[i] < ratio * distances[i + 1]) return {distances[i], distances[i + 1]};
  }
  return {-1, distances[1]};
}

struct Radius {
  double value;
  bool is_common;
};

template <class X>
Radius copy_radius(const Points<X>& points, Index most) {
  const Index n = points.sketches.cols(), count = std::min(kProbes, n);
  std::vector<Jump> jumps(count);
  parallel_for(count, grain(n * kSketch), [&](Index p) {
    jumps[p] = jump_around(points, (2 * p + 1) * n / (2 * count), most);
  });
  Vector outers(count), inners(count);
  Index with_copies = 0;
  for (Index p = 0; p < count; ++p) outers[p] = jumps[p].outer;
  const double outer = quantile(outers, 0.5);
  for (const Jump& jump : jumps) {
    if (jump.inner >= 0 && jump.inner < kCommon * outer) inners[with_copies++] = jump.inner;
  }
  if (double(with_copies) < kCommonShare * double(count)) return {kRare * outer, false};
  const double inner = quantile(inners.head(with_copies), 0.75);
  return {std::clamp(2 * inner, kRare * outer, outer / 2), true};
}

// Groups are joined only if their first members are within the radius, so they cannot chain.
template <class X>
class CopyGroups {
 public:
  CopyGroups(const Points<X>& points, double radius)
      : points_(points), radius_(radius), parent_(first_indices(points.sketches.cols())) {}

  int root(int i) { return root_of(parent_, i); }

  // Compares the groups that fall into one leaf of a random tree. Returns how many there were.
  Index pass(Random random) {
    std::vector<int> roots;
    for (int i = 0; i < std::ssize(parent_); ++i) {
      if (parent_[i] == i) roots.push_back(i);
    }
    split(roots, random);
    return std::ssize(roots);
  }

 private:
  void split(std::span<int> members, Random& random) {
    const Sketches& sketches = points_.sketches;
    while (std::ssize(members) > kLeaf) {
      if (members.size() > 4096) poll();
      const auto any = [&] {
        return sketches.col(members[Index(random.uniform() * double(members.size()))]);
      };
      const auto a = any(), b = any();
      Index lane = 0;
      (a - b).cwiseAbs().maxCoeff(&lane);
      const double middle = (a[lane] + b[lane]) / 2;
      auto size = std::size_t(std::partition(members.begin(), members.end(),
                                             [&](int i) { return sketches(lane, i) < middle; }) -
                              members.begin());
      if (size == 0 || size == members.size()) {
        if (a.data() == b.data()) continue;
        size = members.size() / 2;  // The two are alike.
      }
      const bool is_first_smaller = 2 * size < members.size();
      split(is_first_smaller ? members.first(size) : members.subspan(size), random);
      members = is_first_smaller ? members.subspan(size) : members.first(size);
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const double sketched = (sketches.col(members[i]) - sketches.col(members[j])).squaredNorm();
        if (sketched > 4 * radius_ * radius_) continue;
        const int a = root(members[i]), b = root(members[j]);
        if (a != b && points_.distance(a, b) <= radius_) parent_[std::max(a, b)] = std::min(a, b);
      }
    }
  }

  const Points<X>& points_;
  double radius_;
  std::vector<int> parent_;
};

template <class X>
Indices find_copies(const X& x, const Indices& order, const CopyOptions& options) {
  const Index n = x.cols();
  Indices first = Indices::LinSpaced(n, 0, int(n) - 1);
  if (n < 3) return first;
  const Points<X> points(x, order, options.is_unit);
  const Index most = std::clamp<Index>(n / options.fewest_groups, 1, kMostCopies);
  const Radius radius = copy_radius(points, most);
  CopyGroups<X> groups(points, std::max(radius.value, options.is_unit ? kRounding : 0));
  // The passes go on while they find copies.
  Index count = n;
  for (int pass = 0, idle = 0; idle < (radius.is_common ? 4 : 1) && pass < 40; ++pass) {
    const Index before = groups.pass(Random(0, pass));
    count = 0;
    for (int i = 0; i < n; ++i) count += groups.root(i) == i;
    idle = 1000 * (before - count) <= count ? idle + 1 : 0;
  }
  if (count < options.fewest_groups) return first;
  Indices least = Indices::Constant(n, int(n));
  for (int i = 0; i < n; ++i) least[groups.root(i)] = std::min(least[groups.root(i)], order[i]);
  for (int i = 0; i < n; ++i) first[order[i]] = least[groups.root(i)];
  return first;
}

}  // namespace

Indices near_copies(const AnyView& x, const Indices& order, const CopyOptions& options) {
  return std::visit([&](const auto& matrix) { return find_copies(matrix, order, options); }, x);
}

}  // namespace subspan
