#include "runtime/runtime.hpp"

#include <stdexcept>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(__unix__) || defined(__APPLE__)  // The systems that can fork.
#define SUBSPAN_CAN_FORK
#include <pthread.h>
#endif

namespace subspan {
namespace {

using Clock = std::chrono::steady_clock;

thread_local Runtime* current = nullptr;
thread_local const std::atomic<bool>* loop_failed = nullptr;

// libgomp's workers do not survive a fork, and a child that waits for them hangs.
std::atomic<bool> forked{false};
#ifdef SUBSPAN_CAN_FORK
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });
#endif

}  // namespace

Runtime::Runtime(Host host)
    : host_(std::move(host)), outer_(std::exchange(current, this)), last_tick_(Clock::now()) {}

Runtime::~Runtime() { current = outer_; }

Progress::Progress(Index total)
    : runtime_(current && !loop_failed && current->total_ == 0 ? current : nullptr) {
  if (!runtime_) return;
  runtime_->done_ = 0;
  runtime_->total_ = total;
}

Progress::~Progress() {
  if (runtime_) runtime_->total_ = 0;
}

void Progress::advance(Index steps) {
  if (runtime_) runtime_->done_ += steps;
  poll();
}

Worker::Worker(const std::atomic<bool>& failed) : outer_(loop_failed) {
  if (!outer_) loop_failed = &failed;
}

Worker::~Worker() { loop_failed = outer_; }

void poll() {
  // The loop rethrows the first exception only, so this one never reaches the caller.
  if (loop_failed && *loop_failed) throw std::runtime_error("cancelled");
  if (!current || !current->host_.tick) return;
  const auto now = Clock::now();
  if (now - current->last_tick_ < std::chrono::milliseconds(50)) return;
  current->last_tick_ = now;
  current->host_.tick(current->done_, current->total_);
}

int thread_count() { return current && !loop_failed && !forked ? current->host_.threads : 1; }

bool inside_parallel_loop() { return loop_failed != nullptr; }

int default_thread_count() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

void with_threaded_blas(double flops, const std::function<void()>& call) {
  // BLAS workers spin for about 0.1 s after a call and slow the next OpenMP loop meanwhile.
  constexpr double kWorthWaking = 3e9;
  const int threads = thread_count();
  const bool widen = flops > kWorthWaking && threads > 1 && current->host_.set_blas_threads;
  poll();
  if (widen) current->host_.set_blas_threads(threads);
  call();
  if (widen) current->host_.set_blas_threads(1);
}

}  // namespace subspan
