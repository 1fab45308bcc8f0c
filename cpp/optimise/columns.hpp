#pragma once

#include "linalg/sparse_columns.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

// How many of n columns to solve in step, so that they share their products with the dictionary,
// when each holds `floats` numbers meanwhile.
inline Index batch_size(Index n, Index floats) {
  return std::min({Index{40}, block_count(n, 8), block_count(1 << 21, floats)});
}

// For a problem whose columns are independent: solve(block, writer) writes a block's columns and
// returns their history.
template <class SolveBlock>
Solution<Sparse> solve_columns(Index rows, Index cols, Index block_size, SolveBlock&& solve) {
  std::vector<History> histories(block_count(cols, block_size));
  Progress progress(cols);
  Solution<Sparse> solution{build_columns(rows, cols, block_size,
                                          [&](Block block, ColumnWriter& writer) {
                                            histories[block.index] = solve(block, writer);
                                            progress.advance(block.size);
                                          }),
                            {}};
  for (const History& history : histories) solution.history += history;
  return solution;
}

}  // namespace subspan
