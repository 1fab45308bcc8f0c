#include "data/rows.hpp"

#include <bit>

#include "linalg/quantile.hpp"
#include "linalg/random.hpp"
#include "runtime/parallel.hpp"
#include "runtime/simd.hpp"

namespace subspan {
namespace {

// A hash sums mixed(value) * salt(feature) over the entries, so zeros need no visit.
SUBSPAN_INLINE inline std::uint64_t mixed(double value) {
  std::uint64_t bits = std::bit_cast<std::uint64_t>(value + 0.0);  // Adding zero turns −0 into +0.
  bits = (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
  return bits ^ (bits >> 29);
}

std::uint64_t salt(Index feature) { return scramble(feature) | 1; }

double direction(std::uint64_t salt) { return to_uniform(salt) - 0.5; }

template <class T>
void fill(const ViewOf<T>& x, Summaries& out) {
  const Index d = x.rows();
  std::vector<std::uint64_t> salts(d);
  std::vector<double> weights(d);
  for (Index i = 0; i < d; ++i) weights[i] = direction(salts[i] = salt(i));
  parallel_for(x.cols(), grain(d), [&](Index j) {
    vectorised([&, values = x.col(j).data(), s = salts.data(), w = weights.data()](auto)
                   SUBSPAN_INLINE {
                     std::uint64_t hash = 0;
                     double key = 0, peak = 0;
#pragma omp simd reduction(+ : hash, key) reduction(max : peak)
                     for (Index i = 0; i < d; ++i) {
                       const double value = values[i];
                       hash += mixed(value) * s[i];
                       key += value * w[i];
                       peak = std::abs(value) > peak ? std::abs(value) : peak;
                     }
                     out.hashes[j] = hash, out.keys[j] = key, out.peaks[j] = peak;
                   });
  });
}

void fill(const SparseView& x, Summaries& out) {
  parallel_for(x.cols(), 512, [&](Index j) {
    out.hashes[j] = 0, out.keys[j] = 0, out.peaks[j] = 0;
    for (SparseView::InnerIterator entry(x, j); entry; ++entry) {
      out.hashes[j] += mixed(entry.value()) * salt(entry.index());
      out.keys[j] += entry.value() * direction(salt(entry.index()));
      out.peaks[j] = std::max(out.peaks[j], std::abs(entry.value()));
    }
  });
}

// A copy in which change(values) has altered each sample's stored entries.
template <class T, class Change>
AnyMatrix changed(const ViewOf<T>& x, Change change) {
  MatrixOf<T> out = allocate<T>(x.rows(), x.cols());
  parallel_for(x.cols(), grain(x.rows()), [&](Index j) {
    out.col(j) = x.col(j);
    change(Eigen::Map<VectorOf<T>>(out.col(j).data(), x.rows()));
  });
  return out;
}

template <class Change>
AnyMatrix changed(const SparseView& x, Change change) {
  Sparse out = x;
  const int* starts = out.outerIndexPtr();
  parallel_for(x.cols(), 512, [&](Index j) {
    change(Eigen::Map<Vector>(out.valuePtr() + starts[j], starts[j + 1] - starts[j]));
  });
  return out;
}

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
  const Vector centre = parallel_sum<Vector>(x.cols(), block_size, Vector::Zero(x.rows()),
                                             [&](Block block) {
                                               Vector sum = Vector::Zero(x.rows());
                                               for (Index j = block.begin; j < block.end(); ++j) {
                                                 if (is_near[j])
                                                   sum += x.col(j).template cast<double>() * scale;
                                               }
                                               return sum;
                                             }) /
                        count;
  const Vector distances = distances_from(x, scale, centre);
  const double variance = is_near.select(distances.array().square(), 0).sum() / count;
  return {centre, 2 * variance, quantile(distances, 0.75), distances};
}

}  // namespace

Summaries summarise(const AnyView& x) {
  return std::visit(
      [](const auto& matrix) {
        const Index n = matrix.cols();
        Summaries out{VectorOf<std::uint64_t>(n), Vector(n), Vector(n)};
        fill(matrix, out);
        return out;
      },
      x);
}

AnyMatrix unit_samples(const AnyView& x) {
  const auto to_unit = []<class V>(V values) {
    const double length = safe_norm(values);
    if (length > 0)
      values = (values.template cast<double>() / length).template cast<typename V::Scalar>();
  };
  return std::visit([&](const auto& matrix) { return changed(matrix, to_unit); }, x);
}

Bulk find_bulk(const AnyView& x, double unit) {
  return std::visit([&](const auto& matrix) { return bulk_of(matrix, 1 / unit); }, x);
}

AnyMatrix tame_samples(const AnyView& x, const Vector& centre, double limit) {
  const auto sparse = [&](const SparseView& matrix) {
    return changed(matrix, [&](auto values) {
      const double length = safe_norm(values);
      if (length > limit) values = values / length * tamed(length, limit);
    });
  };
  const auto dense = [&]<class T>(const ViewOf<T>& matrix) {
    return changed(matrix, [&](auto values) {
      const auto offset = values.template cast<double>() - centre;
      const double length = safe_norm(offset);
      if (length > limit)
        values = (centre + offset / length * tamed(length, limit)).template cast<T>();
    });
  };
  return std::visit(Overloaded{sparse, dense}, x);
}

}  // namespace subspan
