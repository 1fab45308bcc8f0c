#include "representation/ssc_published.hpp"

#include <utility>

#include "linalg/sparse_columns.hpp"
#include "representation/ssc_projection.hpp"

// The authors split the coefficients on the dictionary [X, I/g] into Z and its sparse copy C, and
// invert a square matrix of n + d rows. Eliminating the identity's coefficients leaves a ridge fit
// on Y = X / √c alone, with c = coherence + 1/g², which is the step that SscProjection takes. With
// κ = 1 / (g√c), the scaled multipliers U (of Z = C) and V (of the fit), and P = C − U:
//
//   T = Y + V − κ P_e,   Z_c = argmin ‖T − Y Z_c‖² + ‖Z_c − P_c‖²,   Z_e = P_e + κ (T − Y Z_c).
//
// The noise form has no identity and no V. The affine constraint is a row of ones in Y, with its
// own V. As in the authors' code, Z's diagonal is set to zero only after the fit.
namespace subspan {
namespace {

// Float32 serves down to this tolerance and up to this squared length of Y's columns, which
// magnifies its rounding. It saves time above this many multiply-adds in a product.
constexpr double kFloatTolerance = 1e-4, kFloatLength = 1e4, kSmallWork = 1e6;

// The objective of some columns, and the largest of the residuals that the authors' rule bounds.
struct Status : Step {
  Status& operator+=(const Status& other) {
    objective += other.objective;
    error = std::max(error, other.error);
    return *this;
  }
};

// Given Z and U, takes the steps on C and U. It leaves Z + U, whose proximal point is C, in
// `state`, and C − U in `point`, which held Z. Returns ‖C‖₁ and max |Z − C|.
template <class T>
Status shrink(const EntryProx<T>& shared_prox, T* point, T* state, Index length) {
  return vectorised([=, prox = shared_prox](auto) SUBSPAN_INLINE {
    // Magnitudes are ordered as their bits are, and Clang vectorises only a maximum of integers.
    using Bits = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;
    T size = 0;
    Bits gap = 0;
#pragma omp simd reduction(+ : size) reduction(max : gap)
    for (Index i = 0; i < length; ++i) {
      const T z = point[i], sum = z + (state[i] - prox(state[i])), c = prox(sum);
      const Bits distance = std::bit_cast<Bits>(std::abs(z - c));
      gap = distance > gap ? distance : gap;
      size += std::abs(c);
      state[i] = sum;
      point[i] = 2 * c - sum;
    }
    return Status{{size, std::bit_cast<T>(gap)}};
  });
}

// The variables of some consecutive samples.
template <class T>
class Columns {
 public:
  Columns(const SscProjection<T>& project, const PublishedSscOptions& options, double kappa,
          Block block)
      : project_(project),
        options_(options),
        block_(block),
        n_(project.y().cols()),
        rows_(project.y().rows()),
        d_(rows_ - options.affine),
        kappa_(T(kappa)),
        prox_({.l1 = 1}, options.alpha),
        point_(MatrixOf<T>::Zero(n_ + rows_, block.size)),
        state_(MatrixOf<T>::Zero(n_, block.size)),
        multiplier_(MatrixOf<T>::Zero(rows_, block.size)),
        error_point_(MatrixOf<T>::Zero(options.outliers ? d_ : 0, block.size)),
        error_state_(error_point_),
        point_image_(MatrixOf<T>::Zero(project.has_few_rows() ? rows_ : 0, block.size)),
        u_image_(point_image_) {}

  Status step() {
    // The projection takes Y − T below P_c, and leaves Y − Y Z_c there.
    auto residuals = point_.bottomRows(rows_);
    residuals = -multiplier_;
    residuals.topRows(error_point_.rows()) += kappa_ * error_point_;
    MatrixOf<T> work;
    project_(block_.begin, point_, project_.has_few_rows() ? point_image_ : work);
    Status status{};
    for (Index j = 0; j < block_.size; ++j) status += finish_column(j);
    return status;
  }

  void write(ColumnWriter& writer) {
    std::vector<Entry> column;
    for (Index j = 0; j < block_.size; ++j) {
      find_support(&state_(0, j), n_, prox_.cap, support_);
      column.clear();
      for (const int i : support_) column.push_back({i, prox_(state_(i, j))});
      writer.append(column);
    }
  }

 private:
  Status finish_column(Index j) {
    const Index own = block_.begin + j;
    const auto target = project_.y().col(own);
    auto residual = point_.col(j).tail(rows_);
    auto multiplier = multiplier_.col(j);
    auto errors = error_point_.col(j);
    if (options_.outliers) {
      errors += kappa_ * (residual.head(d_) + multiplier.head(d_) - kappa_ * errors);
    }
    residual += std::exchange(point_(own, j), T(0)) * target;
    Status status = shrink(prox_, &point_(0, j), &state_(0, j), n_);
    if (project_.has_few_rows()) follow_images(j, target - residual);
    if (options_.affine) {
      multiplier[d_] += residual[d_];
      status += {{0, std::abs(residual[d_])}};
    }
    auto fit = residual.head(d_);
    if (!options_.outliers) return status += {{options_.alpha / 2 * fit.squaredNorm(), 0}};
    fit -= kappa_ * errors;
    multiplier.head(d_) += fit;
    // The authors measure the fit against the sample without its errors.
    const T clean = (target.head(d_) - kappa_ * errors).norm();
    status += {{0, clean > 0 ? fit.norm() / clean : 0}};
    return status += shrink(prox_, errors.data(), &error_state_(0, j), d_);
  }

  // The step for few rows needs YP. The projection gave YZ, and C is sparse, so that takes no dense
  // product. An error in YU enters the next YZ with the opposite sign, so rounding does not build
  // up.
  void follow_images(Index j, const auto& z_image) {
    find_support(&state_(0, j), n_, prox_.cap, support_);
    weights_.resize(support_.size());
    for (std::size_t k = 0; k < support_.size(); ++k) weights_[k] = prox_(state_(support_[k], j));
    const MatrixOf<T>& y = project_.padded_y();
    c_image_.resize(y.rows());
    combine_columns(y.data(), y.rows(), y.rows(), support_.data(), weights_.data(),
                    std::ssize(support_), T(0), c_image_.data());
    u_image_.col(j) += z_image - c_image_.head(rows_);
    point_image_.col(j) = c_image_.head(rows_) - u_image_.col(j);
  }

  const SscProjection<T>& project_;
  const PublishedSscOptions& options_;
  const Block block_;
  const Index n_, rows_, d_;
  const T kappa_;
  const EntryProx<T> prox_;
  MatrixOf<T> point_, state_, multiplier_;
  MatrixOf<T> error_point_, error_state_;  // The same as the first two, for the identity's atoms.
  MatrixOf<T> point_image_, u_image_;
  VectorOf<T> c_image_;
  std::vector<int> support_;
  std::vector<T> weights_;
};

// The stopping rule looks at all columns at once, so all blocks iterate in step.
template <class T>
Solution<Sparse> solve(const Matrix& y, double kappa, const PublishedSscOptions& options) {
  const Index n = y.cols(), block_size = std::min<Index>(256, block_count(n, 2));
  const SscProjection<T> project(y);
  std::vector<std::optional<Columns<T>>> blocks(block_count(n, block_size));
  parallel_blocks(n, block_size, [&](Block block) {
    blocks[block.index].emplace(project, options, kappa, block);
  });
  History history = iterate(options.stop, [&](Index) -> Step {
    return parallel_sum(n, block_size, Status{},
                        [&](Block block) { return blocks[block.index]->step(); });
  });
  const auto write = [&](Block block, ColumnWriter& writer) {
    blocks[block.index]->write(writer);
    blocks[block.index].reset();
  };
  return {build_columns(n, n, block_size, write), std::move(history)};
}

}  // namespace

Solution<Sparse> published_ssc(const View& x, const PublishedSscOptions& options) {
  const Index d = x.rows(), n = x.cols();
  const double atom = options.outliers ? 1 / *options.outliers : 0;
  // The floor keeps the ridge above the rounding of the Gram matrix.
  const double root = std::sqrt(std::max(options.coherence, 1e-13 * x.squaredNorm()) + atom * atom);
  Matrix y(d + options.affine, n);
  y.topRows(d) = x / root;
  y.bottomRows(options.affine).setOnes();

  const bool suits_float = options.stop.tolerance >= kFloatTolerance &&
                           y.colwise().squaredNorm().maxCoeff() <= kFloatLength &&
                           double(y.size()) * double(n) > kSmallWork;
  return suits_float ? solve<float>(y, atom / root, options)
                     : solve<double>(y, atom / root, options);
}

}  // namespace subspan
