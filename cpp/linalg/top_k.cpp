#include "linalg/top_k.hpp"

#include "linalg/products.hpp"

namespace subspan {

template <class T>
void offer_products(const ViewOf<T>& a, const ViewOf<T>& b, std::span<TopK> selectors,
                    MatrixOf<T>& tile) {
  // A long inner dimension makes the product dominate, and that prefers tall tiles.
  const Index height = std::min<Index>(a.rows() > 128 ? 2048 : 512, a.cols());
  tile.resize(height, b.cols());
  for (Index first = 0; first < a.cols(); first += height) {
    const Index rows = std::min(height, a.cols() - first);
    tile.topRows(rows).noalias() = a.middleCols(first, rows).transpose() * b;
    for (Index j = 0; j < b.cols(); ++j) selectors[j].offer(first, tile.col(j).data(), rows);
    poll();
  }
}

template void offer_products(const View&, const View&, std::span<TopK>, Matrix&);
template void offer_products(const ViewOf<float>&, const ViewOf<float>&, std::span<TopK>,
                             MatrixOf<float>&);

}  // namespace subspan
