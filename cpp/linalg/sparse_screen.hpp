// Streams the products of sparse atoms with dense vectors through top-k selectors, in float32.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "linalg/top_k.hpp"

namespace subspan {

// The kernel is bound by loading the vectors' entries, so the atoms are stored in pairs that share
// each load. Two atoms' sums for 48 vectors fill twelve AVX2 registers.
class SparseScreen {
 public:
  static constexpr Index kWidth = 48;
  using Vectors = Eigen::Matrix<float, kWidth, Eigen::Dynamic>;  // One in each row.

  explicit SparseScreen(const SparseView& atoms);

  // Offers vectors.row(j) · atom − offsets[j] to selectors[j], for each atom.
  void offer(const Vectors& vectors, std::span<TopK* const> selectors,
             const std::array<float, kWidth>& offsets) const;

  struct SharedEntry {
    int feature;
    float first, second;
  };

 private:
  Index size_;
  std::vector<SharedEntry> entries_;
  std::vector<Index> starts_;
};

}  // namespace subspan
