#include "model/subspace.hpp"

#include "linalg/groups.hpp"
#include "linalg/products.hpp"
#include "linalg/quantile.hpp"
#include "linalg/svd.hpp"

namespace subspan {
namespace {

constexpr Index kMostSamples = 2000;
// As a share of the cluster's energy: below a real direction's, and above one stray sample's.
constexpr double kRidge = 0.01;
constexpr double kStray = 2;  // Times the median residual.

struct Pca {
  Vector centre;
  Svd svd;
  Index freedom;  // The number of samples, less one for a fitted centre.
};

template <class T>
Matrix gather(const ViewOf<T>& x, const std::vector<int>& samples) {
  return x(Eigen::all, samples).template cast<double>();
}

Matrix gather(const SparseView& x, const std::vector<int>& samples) {
  Matrix out(x.rows(), samples.size());
  for (Index j = 0; j < out.cols(); ++j) out.col(j) = x.col(samples[j]);
  return out;
}

Pca pca_of(Matrix a, bool is_affine) {
  Vector centre = Vector::Zero(a.rows());
  if (is_affine) a.colwise() -= centre = a.rowwise().mean();
  return {std::move(centre), thin_svd(view(a)), a.cols() - is_affine};
}

// The features that differ from the origin somewhere, or from a dense affine set's first sample.
// The others hold no noise, and would make the median singular value zero.
template <class X>
Index features_in_use(const X& x, bool is_affine) {
  Vector base = Vector::Zero(x.rows());
  if (is_affine && !std::is_same_v<X, SparseView>) base = gather(x, {0});
  Eigen::ArrayX<bool> is_used = Eigen::ArrayX<bool>::Zero(x.rows());
  for (Index j = 0; j < x.cols() && !is_used.all(); ++j) {
    for (Eigen::InnerIterator<X> entry(x, j); entry; ++entry) {
      if (double(entry.value()) != base[entry.index()]) is_used[entry.index()] = true;
    }
  }
  return is_used.count();
}

// How many singular values stand above the noise of d features.
Index dimension(const Pca& pca, Index d) {
  const Index size = std::min(pca.freedom, d);
  if (pca.svd.rank() == 0 || size == 0) return 0;
  Eigen::ArrayXd values = Eigen::ArrayXd::Zero(size);
  values.head(std::min(size, pca.svd.rank())) = pca.svd.values.head(std::min(size, pca.svd.rank()));
  // Gavish and Donoho's threshold takes the median for noise, so it misses a subspace that fills
  // half of the space. A drop by half shows that one.
  const double aspect = double(size) / double(std::max(pca.freedom, d));
  const double factor = ((0.56 * aspect - 0.95) * aspect + 1.82) * aspect + 1.43;
  const double median = (values[size / 2] + values[(size - 1) / 2]) / 2;
  Index found = (values > std::max(factor * median, 1e-5 * values[0])).count(), cliff = 0;
  // In a nearly square matrix the last values fall towards zero by chance, unless they are zero.
  for (double steepest = 2; const Index i : Indices::LinSpaced(size - 1, 1, int(size) - 1)) {
    const double drop = values[i - 1] / (values[i] + 0.02 * values[0]);
    const bool is_reliable = aspect < 0.5 || 4 * i < 3 * size || values[i] == 0;
    if (is_reliable && drop >= steepest) steepest = drop, cliff = i;
  }
  found = std::max(found, cliff);
  if (found > 0) return found;
  // Without a gap, many samples show that the cluster fills the space, and few show nothing.
  return pca.freedom >= 2 * d ? d : 1;
}

template <class X>
Subspace describe(const X& x, std::span<const int> members, const Indices& is_eligible,
                  bool is_affine, Index width, Vector& residuals) {
  std::vector<int> eligible, used;
  std::copy_if(members.begin(), members.end(), std::back_inserter(eligible),
               [&](int i) { return is_eligible[i]; });
  if (eligible.empty()) eligible.assign(members.begin(), members.end());
  const Index count = std::min(std::ssize(eligible), kMostSamples);
  for (Index i = 0; i < count; ++i) used.push_back(eligible[i * std::ssize(eligible) / count]);
  Pca pca = pca_of(gather(x, used), is_affine);

  const Eigen::ArrayXd energies = pca.svd.values.array().square();
  const double ridge = std::max(kRidge * energies.sum(), 1e-300);
  const Vector left = (ridge / (energies + ridge)).square(), leverage = 1 / (energies + ridge);
  parallel_blocks(std::ssize(members), 256, [&](Block block) {
    const std::vector<int> part(members.begin() + block.begin, members.begin() + block.end());
    const Matrix offsets = gather(x, part).colwise() - pca.centre;
    const Matrix squares = product(pca.svd.u.transpose(), offsets).cwiseAbs2();
    for (Index j = 0; j < block.size; ++j) {
      const double outside = std::max(offsets.col(j).squaredNorm() - squares.col(j).sum(), 0.0);
      double& residual = residuals[part[j]] = std::sqrt(outside + squares.col(j).dot(left));
      // Sherman and Morrison's formula takes a sample out of a fit that it was part of.
      if (std::binary_search(used.begin(), used.end(), part[j])) {
        residual /= 1 - squares.col(j).dot(leverage);
      }
    }
  });

  const double limit = kStray * quantile(residuals(used), 0.5);
  if (std::erase_if(used, [&](int i) { return residuals[i] > limit; }) > 0) {
    pca = pca_of(gather(x, used), is_affine);
  }
  return {pca.centre, pca.svd.u.leftCols(std::min(dimension(pca, width), pca.svd.rank()))};
}

}  // namespace

Subspaces fit_subspaces(const AnyView& x, const Indices& labels, const Indices& is_eligible,
                        bool is_affine) {
  const auto clusters = members_of(labels, labels.maxCoeff() + 1);
  const Index width = std::visit([&](const auto& m) { return features_in_use(m, is_affine); }, x);
  const Index d = shape_of(x).features;
  const Subspace origin{Vector::Zero(d), Matrix(d, 0)};
  Subspaces out{std::vector<Subspace>(clusters.size(), origin), Vector::Zero(labels.size())};
  for_each_group(clusters, [&](Index c) {
    out.of_cluster[c] = std::visit(
        [&](const auto& m) {
          return describe(m, clusters[c], is_eligible, is_affine, width, out.residuals);
        },
        x);
  });
  return out;
}

}  // namespace subspan
