// The inputs that all benchmarks share. bench/survey.py uses the same shapes.
#pragma once

#include <benchmark/benchmark.h>

#include <string>

#include "linalg/types.hpp"

namespace subspan::bench {

inline constexpr Index kSubspaces = 5;

// Unit columns near five subspaces of dimension 6.
Matrix planted(Index samples, Index features);

// Registers name/small, name/tall and name/wide. prepare(X) returns the call to time.
template <class Prepare>
void add(const std::string& name, Prepare prepare) {
  for (const auto& [shape, n, d] : {std::tuple("small", 100, 30), std::tuple("tall", 3000, 60),
                                    std::tuple("wide", 400, 2000)}) {
    const auto body = [prepare, n = n, d = d](benchmark::State& state) {
      const Matrix x = planted(n, d);
      const auto call = prepare(view(x));
      for (auto _ : state) benchmark::DoNotOptimize(call());
    };
    benchmark::RegisterBenchmark((name + "/" + shape).c_str(), body)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  }
}

void add_representations();
void add_graphs();
void add_kernels();

}  // namespace subspan::bench
