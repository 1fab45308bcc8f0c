#include "data/lengths.hpp"

#include "runtime/parallel.hpp"

namespace subspan {
namespace {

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

}  // namespace

AnyMatrix unit_samples(const AnyView& x) {
  const auto to_unit = []<class V>(V values) {
    const double length = safe_norm(values);
    if (length > 0)
      values = (values.template cast<double>() / length).template cast<typename V::Scalar>();
  };
  return std::visit([&](const auto& matrix) { return changed(matrix, to_unit); }, x);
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
