// The main kernels' rates, beside the machine's limits: a large GEMM and a streaming copy.
#include "affinity/symmetric.hpp"
#include "affinity/thinning.hpp"
#include "harness.hpp"
#include "linalg/lapack.hpp"
#include "linalg/products.hpp"
#include "optimise/proximal.hpp"

namespace subspan::bench {
namespace {

// prepare() returns the call to time, which does `work` flops or moves that many bytes.
template <class Prepare>
void add_rate(const std::string& name, double work, Prepare prepare) {
  const auto body = [work, prepare](benchmark::State& state) {
    auto call = prepare();
    for (auto _ : state) benchmark::DoNotOptimize(call());
    state.counters["rate"] = {work, benchmark::Counter::kIsIterationInvariantRate};
  };
  benchmark::RegisterBenchmark(("kernel/" + name).c_str(), body)
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime();
}

}  // namespace

void add_kernels() {
  constexpr Index n = 2000, m = 5000, tall = 20000;
  constexpr double cube = double(n) * n * n;
  add_rate("flops/gemm", 2 * cube, [] { return [a = planted(n, n)] { return product(a, a); }; });
  add_rate("flops/gram", cube, [] { return [a = planted(n, n)] { return gram(a); }; });
  add_rate("flops/inverse", cube,
           [] { return [g = gram(planted(n, n))] { return Cholesky(g, 1).inverse(); }; });
  add_rate("flops/streamed_top_k", 2.0 * tall * tall * 100, [] {
    return [a = planted(tall, 100)] { return top_k(FactoredView<double>{view(a), view(a)}, {5}); };
  });
  add_rate("bytes/copy", 16.0 * m * m, [] {
    return [a = planted(m, m), b = planted(m, m)]() mutable {
      parallel_for(m, 64, [&](Index j) { b.col(j) = a.col(j); });
      return b.data();
    };
  });
  add_rate("bytes/sm", 16.0 * m * m,
           [] { return [a = planted(m, m)] { return symmetric_affinity(view(a)); }; });
  add_rate("bytes/top_k", 8.0 * m * m,
           [] { return [a = planted(m, m)] { return top_k(view(a), {5}); }; });
  add_rate("bytes/admm_step", 32.0 * m * m, [] {
    return [x = planted(m, m), state = planted(m, m)]() mutable {
      return parallel_sum(m, 64, 0.0, [&](Block block) {
        return split_step({.l1 = 1}, 45, &x(0, block.begin), &state(0, block.begin), m * block.size)
            .loss;
      });
    };
  });
}

}  // namespace subspan::bench
