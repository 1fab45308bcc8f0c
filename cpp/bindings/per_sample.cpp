// The solvers that fit each sample on its own. Each takes a range of samples.
#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "representation/elastic_net.hpp"
#include "representation/l0_ssc.hpp"
#include "representation/omp.hpp"

namespace subspan::bindings {

void bind_per_sample(py::module_& module) {
  module.def(
      "coherences", [](py::handle x) { return run([x = any_view(x)] { return coherences(x); }); },
      "x"_a);

  module.def(
      "elastic_net",
      [](py::handle x, Index begin, Index size, double cache_bytes, double threshold, bool relative,
         double ridge, bool affine, Index max_iter, double tol) {
        const ElasticNetOptions options{threshold, relative, ridge, affine, {max_iter, tol}};
        return run([&, x = any_view(x)] {
          const auto dictionary = make_dictionary(x, elastic_net_workload(size, cache_bytes));
          return elastic_net(*dictionary, {begin, size}, options);
        });
      },
      "x"_a, "begin"_a, "size"_a, "cache_bytes"_a, "threshold"_a, "relative"_a, "ridge"_a,
      "affine"_a, "max_iter"_a, "tol"_a);

  module.def(
      "omp",
      [](py::handle x, Index begin, Index size, double cache_bytes, Index atoms, double tol,
         bool shortlist) {
        const OmpOptions options{atoms, tol, shortlist};
        return run([&, x = any_view(x)] { return omp(x, {begin, size}, options, cache_bytes); });
      },
      "x"_a, "begin"_a, "size"_a, "cache_bytes"_a, "atoms"_a, "tol"_a, "shortlist"_a);

  module.def(
      "l0_ssc",
      [](py::handle x, Index begin, Index size, double cache_bytes, double lambda,
         double start_lambda, double step, Index max_iter, double tol) {
        const L0Options options{lambda, start_lambda, step, {max_iter, tol}};
        return run([&, x = any_view(x)] {
          const auto dictionary = make_dictionary(x, elastic_net_workload(size, cache_bytes));
          return l0_ssc(*dictionary, {begin, size}, options);
        });
      },
      "x"_a, "begin"_a, "size"_a, "cache_bytes"_a, "lam"_a, "start_lam"_a, "step"_a, "max_iter"_a,
      "tol"_a);
}

}  // namespace subspan::bindings
