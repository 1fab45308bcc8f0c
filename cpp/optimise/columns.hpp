#pragma once

#include "linalg/sparse_columns.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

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
