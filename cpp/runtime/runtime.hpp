// The thread count, cancellation and progress of the computation on the calling thread.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>

namespace subspan {

using Index = std::ptrdiff_t;

// What the host supplies. The core runs its own OpenMP loops over single-threaded BLAS calls, so
// the host holds BLAS to one thread while the core runs.
struct Host {
  int threads = 1;
  // Called on the calling thread about every 50 ms. It cancels the computation by throwing.
  std::function<void(Index done, Index total)> tick;
  // Lets BLAS use more threads for one large LAPACK call.
  std::function<void(int threads)> set_blas_threads;
};

// Installs a host for the calling thread until it is destroyed. Without one, all runs serially.
class Runtime {
 public:
  explicit Runtime(Host host);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

 private:
  friend class Progress;
  friend class Worker;
  friend void poll();
  friend int thread_count();
  friend void with_threaded_blas(double, const std::function<void()>&);

  Host host_;
  Runtime* outer_;
  std::chrono::steady_clock::time_point last_tick_;
  std::atomic<Index> done_{0};
  Index total_ = 0;
};

// Counts finished work for the host's progress bar. `advance` may be called from any thread.
class Progress {
 public:
  explicit Progress(Index total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  void advance(Index steps = 1);

 private:
  Runtime* runtime_;  // Null inside another Progress: the outermost one reports.
};

// Marks the current thread as a member of a parallel loop that `failed` cancels.
class Worker {
 public:
  explicit Worker(const std::atomic<bool>& failed);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

 private:
  const std::atomic<bool>* outer_;
};

// Throws if the computation was cancelled. Long loops call it.
void poll();

// The threads that a parallel loop may use here: one inside another loop or in a forked child.
int thread_count();

// True within a task of a parallel loop, however many threads that loop has.
bool inside_parallel_loop();

// What OpenMP would use by default, which follows OMP_NUM_THREADS.
int default_thread_count();

// Runs one LAPACK call of about `flops` operations, on several threads if that pays.
void with_threaded_blas(double flops, const std::function<void()>& call);

}  // namespace subspan
