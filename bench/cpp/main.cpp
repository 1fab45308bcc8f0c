#include <random>

#include "harness.hpp"

extern "C" void openblas_set_num_threads(int);

namespace subspan::bench {

Matrix planted(Index samples, Index features) {
  std::mt19937_64 engine(0);
  std::normal_distribution<double> normal;
  const auto directions = [&](Index rows, Index cols) -> Matrix {
    return Matrix(Matrix::NullaryExpr(rows, cols, [&] { return normal(engine); }))
        .colwise()
        .normalized();
  };
  Matrix x = 0.2 * directions(features, samples);
  for (Index first = 0; first < samples; first += samples / kSubspaces) {
    const Index count = std::min(samples / kSubspaces, samples - first);
    x.middleCols(first, count) += directions(features, 6) * directions(6, count);
  }
  return x.colwise().normalized();
}

}  // namespace subspan::bench

int main(int argc, char** argv) {
  using namespace subspan;
  openblas_set_num_threads(1);
  const Runtime runtime({default_thread_count(), {}, openblas_set_num_threads});
  bench::add_representations();
  bench::add_graphs();
  bench::add_kernels();
  bench::add_neighbours();
  bench::add_rows();
  bench::add_mixture();
  benchmark::Initialize(&argc, argv);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
