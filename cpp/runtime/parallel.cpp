#include "runtime/parallel.hpp"

#include <exception>
#include <thread>

#include "runtime/worker_blas.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace subspan {
namespace {

// Only the calling thread hears of an interrupt, so it must not wait at OpenMP's barrier while
// another thread finishes a long task.
template <class Done>
void poll_until(Done done) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  while (!done()) {
    poll();
    if (std::chrono::steady_clock::now() - start < 20ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(200us);
    }
  }
}

}  // namespace

void parallel_tasks(Index count, const std::function<void(Index, int)>& task) {
  if (count == 1) return task(0, 0);
  std::atomic<bool> failed{false};
#ifdef _OPENMP
  if (const int threads = thread_count(); threads > 1 && count > 1) {
    std::atomic<Index> next{0}, finished{0};
    std::exception_ptr first_error;
#pragma omp parallel num_threads(threads)
    {
      const Worker worker(failed);
      if (omp_get_thread_num() > 0) {
        for (const auto set_blas_threads : per_thread_blas_setters) set_blas_threads(1);
      }
      try {
        for (Index index = next++; index < count; index = next++) {
          poll();
          task(index, omp_get_thread_num());
          ++finished;
        }
        if (omp_get_thread_num() == 0) poll_until([&] { return finished == count; });
      } catch (...) {  // Nothing may leave an OpenMP region, so the host must not end the thread.
        if (!failed.exchange(true)) first_error = std::current_exception();
      }
    }
    if (first_error) std::rethrow_exception(first_error);
    return;
  }
#endif
  const Worker worker(failed);
  for (Index index = 0; index < count; ++index) {
    poll();
    task(index, 0);
  }
}

}  // namespace subspan
