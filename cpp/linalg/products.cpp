#include "linalg/products.hpp"

#include <cmath>

#include "linalg/lapack.hpp"

namespace subspan {
namespace {

// Below this many multiply-adds, a product is not worth a second thread.
constexpr double kSerialWork = 5e5;
// Inside a loop, a product is cut only so that it can be cancelled.
constexpr double kTaskWork = 2e9;
// BLAS repacks its operands in each call, which costs a few percent at this tile size.
constexpr Index kTile = 512;
// A task stays short enough for prompt cancellation.
constexpr Index kMaxDepth = 8192;

template <class T>
void gemm(Operand<T> a, Operand<T> b, T* out, Index stride, T alpha, T beta) {
  const int m = blas_int(a.rows), n = blas_int(b.cols), k = blas_int(a.cols);
  const int lda = blas_int(a.stride), ldb = blas_int(b.stride), ldc = blas_int(stride);
  const char *op_a = a.transposed ? "T" : "N", *op_b = b.transposed ? "T" : "N";
  if constexpr (std::is_same_v<T, double>) {
    dgemm_(op_a, op_b, &m, &n, &k, &alpha, a.data, &lda, b.data, &ldb, &beta, out, &ldc);
  } else {
    sgemm_(op_a, op_b, &m, &n, &k, &alpha, a.data, &lda, b.data, &ldb, &beta, out, &ldc);
  }
}

template <class T>
void multiply_tile(Operand<T> a, Operand<T> b, Eigen::Ref<MatrixOf<T>> out, T alpha, T beta) {
  for (Index begin = 0; begin < a.cols; begin += kMaxDepth) {
    const Index depth = std::min(kMaxDepth, a.cols - begin);
    if (begin > 0) poll();
    gemm(a.block(0, begin, a.rows, depth), b.block(begin, 0, depth, b.cols), out.data(),
         out.outerStride(), alpha, begin == 0 ? beta : T(1));
  }
}

// An even number of equal pieces, so that two threads finish together.
Index even_piece(Index n, Index max_size) {
  const Index pieces = 2 * block_count(n, 2 * max_size);
  return (block_count(n, pieces) + 7) / 8 * 8;
}

bool is_deep(Index rows, Index cols, Index depth) {
  return rows <= 128 && cols <= 128 && depth > kMaxDepth;
}

}  // namespace

template <class T>
void multiply(Operand<T> a, Operand<T> b, Eigen::Ref<MatrixOf<T>> out, T alpha, T beta) {
  const Index m = a.rows, n = b.cols, k = a.cols;
  if (m == 0 || n == 0) return;
  if (k == 0 || is_deep(m, n, k)) {
    // A small result of a long sum is split along the sum.
    const MatrixOf<T> sum =
        parallel_sum<MatrixOf<T>>(k, kMaxDepth / 2, MatrixOf<T>::Zero(m, n), [&](Block block) {
          MatrixOf<T> part(m, n);
          multiply_tile<T>(a.block(0, block.begin, m, block.size),
                           b.block(block.begin, 0, block.size, n), part, alpha, 0);
          return part;
        });
    if (beta == 0) out.setZero();
    out = beta * out + sum;
    return;
  }
  if (const double work = double(m) * double(n) * double(k);
      work < (inside_parallel_loop() ? kTaskWork : kSerialWork)) {
    return multiply_tile(a, b, out, alpha, beta);
  }
  const Index height = m > n || m > 4 * kTile ? even_piece(m, 4 * kTile) : m;
  const Index width = n >= m || n > kTile ? even_piece(n, kTile) : n;
  const Index down = block_count(m, height);
  parallel_tasks(down * block_count(n, width), [&](Index tile, int) {
    const Index row = tile % down * height, col = tile / down * width;
    const Index h = std::min(height, m - row), w = std::min(width, n - col);
    multiply_tile<T>(a.block(row, 0, h, k), b.block(0, col, k, w), out.block(row, col, h, w), alpha,
                     beta);
  });
}

void for_lower_tiles(Index n, Index size,
                     const std::function<void(Index, Index, Index, Index)>& body) {
  // The full tiles go first and the half tiles of the diagonal last, to even out the threads.
  const Index count = block_count(n, size), below = count * (count - 1) / 2;
  parallel_tasks(below + count, [&](Index tile, int) {
    Index i = tile - below, j = i;
    if (tile < below) {
      i = Index((1 + std::sqrt(1 + 8 * double(tile))) / 2);
      j = tile - i * (i - 1) / 2;
    }
    body(i * size, j * size, std::min(size, n - i * size), std::min(size, n - j * size));
  });
}

template <class T>
MatrixOf<T> lower_product(Operand<T> a, Operand<T> b) {
  const Index n = a.rows, k = a.cols;
  MatrixOf<T> out = allocate<T>(n, n);
  if (n <= 64 || k == 0 || is_deep(n, n, k)) {
    multiply<T>(a, b, out);
    return out;
  }
  const bool is_gram = a.data == b.data && a.stride == b.stride && a.transposed != b.transposed;
  const Index size = even_piece(n, is_gram ? kTile : std::clamp<Index>(n / 6, 32, kTile));
  for_lower_tiles(n, size, [&](Index row, Index col, Index height, Index width) {
    const Operand<T> left = a.block(row, 0, height, k);
    auto tile = out.block(row, col, height, width);
    if (row != col || !is_gram)
      return multiply_tile<T>(left, b.block(0, col, k, width), tile, 1, 0);
    using Strided = Eigen::Map<const MatrixOf<T>, 0, Eigen::OuterStride<>>;
    const Eigen::OuterStride<> stride(left.stride);
    tile.setZero();
    for (Index begin = 0; begin < k; begin += kMaxDepth) {
      const Index depth = std::min(kMaxDepth, k - begin);
      const T* data = left.block(0, begin, height, depth).data;
      auto lower = tile.template selfadjointView<Eigen::Lower>();
      if (left.transposed) {
        lower.rankUpdate(Strided(data, depth, height, stride).transpose());
      } else {
        lower.rankUpdate(Strided(data, height, depth, stride));
      }
      poll();
    }
  });
  return out;
}

template <class T>
void mirror_lower(MatrixOf<T>& matrix) {
  for_lower_tiles(matrix.rows(), 128, [&](Index row, Index col, Index height, Index width) {
    for (Index i = row; i < row + height; ++i) {
      for (Index j = col; j < std::min(col + width, i); ++j) matrix(j, i) = matrix(i, j);
    }
  });
}

template void multiply(Operand<double>, Operand<double>, Eigen::Ref<Matrix>, double, double);
template void multiply(Operand<float>, Operand<float>, Eigen::Ref<MatrixOf<float>>, float, float);
template Matrix lower_product(Operand<double>, Operand<double>);
template MatrixOf<float> lower_product(Operand<float>, Operand<float>);
template void mirror_lower(Matrix&);
template void mirror_lower(MatrixOf<float>&);

}  // namespace subspan
