#include "bindings/convert.hpp"
#include "representation/affine_newton.hpp"
#include "representation/elastic_net.hpp"
#include "representation/lrr.hpp"
#include "representation/lsr.hpp"
#include "representation/smr.hpp"
#include "representation/ssc_admm.hpp"

namespace subspan::bindings {

void bind_representations(py::module_& module) {
  module.def("lsr", [](py::handle x, double lambda, bool zero_diagonal) {
    return run([&, x = any_view(x)] { return lsr(x, {lambda, zero_diagonal}); });
  });

  module.def("smr", [](py::handle x, double lambda, Index neighbors, double epsilon) {
    return run([&, x = dense_view(x)] { return smr(x, {lambda, neighbors, epsilon}); });
  });

  module.def("lrr", [](py::handle x, double lambda, bool symmetric, Index dictionary_rank,
                       Index max_iter, double tol) {
    const LrrOptions options{lambda, symmetric, dictionary_rank, {max_iter, tol}};
    return run([&, x = dense_view(x)] { return lrr(x, options); });
  });

  module.def("ssc_admm",
             [](py::handle x, double l1, double l2, double ridge, bool affine, Index max_iter, double tol) {
               const SscOptions options{{l1, l2}, ridge, affine, {max_iter, tol}};
               const AnyView data = any_view(x);
               if (const auto* narrow = std::get_if<ViewOf<float>>(&data)) {
                 return run([&] { return ssc_admm(*narrow, options); });
               }
               return run([&, x = dense_view(x)] { return ssc_admm(x, options); });
             });

  module.def("affine_newton", [](py::handle x, double lambda, double ridge, Index max_iter, double tol) {
    return run([&, x = dense_view(x)] { return affine_newton(x, {lambda, ridge, {max_iter, tol}}); });
  });

  module.def("coherences", [](py::handle x, Index begin, Index size) {
    return run([&, x = any_view(x)] {
      return coherences(*make_dictionary(x, {size, 1, 0, 0}), {begin, size});
    });
  });

  module.def("elastic_net",
             [](py::handle x, Index begin, Index size, double cache_bytes, double threshold,
                bool relative, double ridge, bool affine, Index max_iter, double tol) {
               const ElasticNetOptions options{threshold, relative, ridge, affine, {max_iter, tol}};
               return run([&, x = any_view(x)] {
                 const auto dictionary = make_dictionary(x, elastic_net_workload(size, cache_bytes));
                 return elastic_net(*dictionary, {begin, size}, options);
               });
             });
}

}  // namespace subspan::bindings
