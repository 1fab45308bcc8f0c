// The inputs that all benchmarks share. bench/survey.py uses the same shapes.
#pragma once

#include <benchmark/benchmark.h>

#include <string>

#include "linalg/types.hpp"

namespace subspan::bench {

inline constexpr Index kSubspaces = 5;

// Unit columns near five subspaces of dimension 6.
Matrix planted(Index samples, Index features);

inline Indices positions(const View& x) {
  return Indices::LinSpaced(x.cols(), 0, int(x.cols()) - 1);
}

inline Indices planted_labels(const View& x) {
  return positions(x) * int(kSubspaces) / int(x.cols());
}

// Registers one benchmark on n samples of d features. prepare(X) returns the call to time.
template <class Prepare>
void add_shape(const std::string& name, Index n, Index d, Prepare prepare) {
  const auto body = [prepare, n, d](benchmark::State& state) {
    const Matrix x = planted(n, d);
    const auto call = prepare(view(x));
    for (auto _ : state) benchmark::DoNotOptimize(call());
  };
  benchmark::RegisterBenchmark(name.c_str(), body)->Unit(benchmark::kMillisecond)->UseRealTime();
}

template <class Prepare>
void add(const std::string& name, Prepare prepare) {
  add_shape(name + "/small", 100, 30, prepare);
  add_shape(name + "/tall", 3000, 60, prepare);
  add_shape(name + "/wide", 400, 2000, prepare);
}

// Adds a large shape, for the steps whose cost is about linear in the samples.
template <class Prepare>
void add_with_large(const std::string& name, Prepare prepare) {
  add(name, prepare);
  add_shape(name + "/large", 50000, 50, prepare);
}

void add_representations();
void add_graphs();
void add_kernels();
void add_neighbours();
void add_rows();
void add_mixture();

}  // namespace subspan::bench
