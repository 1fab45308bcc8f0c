// The one place that starts OpenMP threads.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "runtime/runtime.hpp"

namespace subspan {

// Runs task(index, thread) for each index below `count`, with thread < thread_count(). The first
// exception cancels the other tasks and is rethrown.
void parallel_tasks(Index count, const std::function<void(Index, int)>& task);

// A run of consecutive columns. Blocks depend on the sizes alone, never on the thread count, so
// that sums over them round the same way on any number of threads.
struct Block {
  Index index;
  Index begin;
  Index size;
  int thread;
  Index end() const { return begin + size; }
};

inline Index block_count(Index n, Index max_size) { return (n + max_size - 1) / max_size; }

// The block size that makes a pass over columns of this length worth a task.
inline Index grain(Index column_length) {
  return std::max<Index>(1, 32768 / std::max<Index>(column_length, 1));
}

template <class Body>
void parallel_blocks(Index n, Index max_size, Body&& body) {
  const Index count = block_count(n, max_size);
  parallel_tasks(count, [&](Index index, int thread) {
    const Index begin = n * index / count;
    body(Block{index, begin, n * (index + 1) / count - begin, thread});
  });
}

template <class Body>
void parallel_for(Index n, Index max_size, Body&& body) {
  parallel_blocks(n, max_size, [&](Block block) {
    for (Index i = block.begin; i < block.end(); ++i) body(i);
  });
}

// The sum of body(block) over the blocks, added in order.
template <class Sum, class Body>
Sum parallel_sum(Index n, Index max_size, Sum zero, Body&& body) {
  std::vector<Sum> parts(block_count(n, max_size));
  parallel_blocks(n, max_size, [&](Block block) { parts[block.index] = body(block); });
  for (const Sum& part : parts) zero += part;
  return zero;
}

// One workspace for each thread of the next loop.
template <class Workspace>
class PerThread {
 public:
  Workspace& operator[](const Block& block) { return slots_[block.thread].workspace; }

 private:
  struct alignas(64) Slot {
    Workspace workspace;
  };
  std::vector<Slot> slots_ = std::vector<Slot>(thread_count());
};

}  // namespace subspan
