#include "data/bulk.hpp"

#include "linalg/quantile.hpp"
#include "runtime/parallel.hpp"

namespace subspan {
namespace {

constexpr double kFar = 20;  // Times the upper quartile of the distances.

template <class T>
Vector distances_from(const ViewOf<T>& x, double scale, const Vector& point) {
  Vector distances(x.cols());
  parallel_for(x.cols(), grain(x.rows()), [&](Index j) {
    distances[j] = (x.col(j).template cast<double>() * scale - point).norm();
  });
  return distances;
}

Vector distances_from(const SparseView& x, double scale, const Vector& point) {
  Vector distances(x.cols());
  const double all = point.squaredNorm();
  parallel_for(x.cols(), 512, [&](Index j) {
    double stored = 0, covered = 0;
    for (SparseView::InnerIterator entry(x, j); entry; ++entry) {
      stored += std::pow(entry.value() * scale - point[entry.index()], 2);
      covered += std::pow(point[entry.index()], 2);
    }
    distances[j] = std::sqrt(stored + std::max(all - covered, 0.0));
  });
  return distances;
}

// The most central of a few samples, which is not far unless most of them are.
template <class X>
Vector central_sample(const X& x, double scale) {
  const Index count = std::min<Index>(x.cols(), 7);
  const auto probe = [&](Index i) {
    return x.col(i * x.cols() / count).template cast<double>() * scale;
  };
  Matrix distances(count, count);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) distances(i, j) = distances(j, i) = (probe(i) - probe(j)).norm();
  }
  Vector medians(count);
  for (Index i = 0; i < count; ++i) {
    medians[i] =
        quantile(distances.col(i).array().isNaN().select(kInfinity, distances.col(i)), 0.5);
  }
  Index best = 0;
  medians.minCoeff(&best);
  return probe(best);
}

template <class X>
Bulk bulk_of(const X& x, double scale) {
  const Vector reach = distances_from(x, scale, central_sample(x, scale));
  const double quartile = quantile(reach, 0.75);
  const Eigen::ArrayX<bool> is_near = reach.array() <= (quartile > 0 ? kFar * quartile : 1e100);
  const double count = double(is_near.count());
  const Index block_size = std::max(grain(x.rows()), block_count(x.cols(), 8));
  const auto sum_near = [&](Block block) {
    Vector sum = Vector::Zero(x.rows());
    for (Index j = block.begin; j < block.end(); ++j) {
      if (is_near[j]) sum += x.col(j).template cast<double>() * scale;
    }
    return sum;
  };
  const Vector centre =
      parallel_sum<Vector>(x.cols(), block_size, Vector::Zero(x.rows()), sum_near) / count;
  const Vector distances = distances_from(x, scale, centre);
  const double variance = is_near.select(distances.array().square(), 0).sum() / count;
  return {centre, 2 * variance, quantile(distances, 0.75), distances};
}

}  // namespace

Bulk find_bulk(const AnyView& x, double unit) {
  return std::visit([&](const auto& matrix) { return bulk_of(matrix, 1 / unit); }, x);
}

}  // namespace subspan
