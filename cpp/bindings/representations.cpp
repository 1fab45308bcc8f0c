#include <pybind11/stl.h>

#include "bindings/convert.hpp"
#include "bindings/module.hpp"
#include "representation/affine_newton.hpp"
#include "representation/cil2.hpp"
#include "representation/fscnn.hpp"
#include "representation/latlrr.hpp"
#include "representation/lrr.hpp"
#include "representation/lrrsc_published.hpp"
#include "representation/lrsc.hpp"
#include "representation/scufs.hpp"
#include "representation/smr.hpp"
#include "representation/ssc_admm.hpp"
#include "representation/ssc_published.hpp"

namespace subspan::bindings {

void bind_representations(py::module_& module) {
  module.def(
      "smr",
      [](py::handle x, double lambda, Index neighbors, double epsilon) {
        return run([&, x = dense_view(x)] { return smr(x, {lambda, neighbors, epsilon}); });
      },
      "x"_a, "lam"_a, "neighbors"_a, "epsilon"_a);

  module.def(
      "lrr",
      [](py::handle x, double lambda, bool symmetric, Index dictionary_rank, Index max_iter,
         double tol) {
        const LrrOptions options{lambda, symmetric, dictionary_rank, {max_iter, tol}};
        return run([&, x = dense_view(x)] { return lrr(x, options); });
      },
      "x"_a, "lam"_a, "symmetric"_a, "dictionary_rank"_a, "max_iter"_a, "tol"_a);

  module.def(
      "published_lrrsc",
      [](py::handle x, double lambda, Index dictionary_rank, Index max_iter, double tol) {
        const PublishedLrrscOptions options{lambda, dictionary_rank, {max_iter, tol}};
        return run([&, x = dense_view(x)] { return published_lrrsc(x, options); });
      },
      "x"_a, "lam"_a, "dictionary_rank"_a, "max_iter"_a, "tol"_a);

  module.def(
      "published_ssc",
      [](py::handle x, double alpha, double coherence, std::optional<double> outliers, bool affine,
         Index max_iter, double tol) {
        const PublishedSscOptions options{alpha, coherence, outliers, affine, {max_iter, tol}};
        return run([&, x = dense_view(x)] { return published_ssc(x, options); });
      },
      "x"_a, "alpha"_a, "coherence"_a, "outliers"_a, "affine"_a, "max_iter"_a, "tol"_a);

  module.def(
      "ssc_admm",
      [](py::handle x, double l1, double l2, double ridge, bool affine, Index max_iter,
         double tol) {
        const SscOptions options{{l1, l2}, ridge, affine, {max_iter, tol}};
        const AnyView data = any_view(x);
        if (const auto* narrow = std::get_if<ViewOf<float>>(&data)) {
          return run([&] { return ssc_admm(*narrow, options); });
        }
        return run([&, x = dense_view(x)] { return ssc_admm(x, options); });
      },
      "x"_a, "l1"_a, "l2"_a, "ridge"_a, "affine"_a, "max_iter"_a, "tol"_a);

  module.def(
      "affine_newton",
      [](py::handle x, double lambda, double ridge, Index max_iter, double tol) {
        return run(
            [&, x = dense_view(x)] { return affine_newton(x, {lambda, ridge, {max_iter, tol}}); });
      },
      "x"_a, "lam"_a, "ridge"_a, "max_iter"_a, "tol"_a);

  module.def(
      "lrsc",
      [](py::handle x, double tau, double alpha, double gamma, Index max_iter, double tol) {
        const LrscOptions options{tau, alpha, gamma, {max_iter, tol}};
        return run([&, x = dense_view(x)] { return lrsc(x, options); });
      },
      "x"_a, "tau"_a, "alpha"_a, "gamma"_a, "max_iter"_a, "tol"_a);

  module.def(
      "latlrr",
      [](py::handle x, double lambda, Index max_iter, double tol) {
        auto result =
            without_gil([&, x = dense_view(x)] { return latlrr(x, {lambda, {max_iter, tol}}); });
        return to_python(std::move(result.solution),
                         "latent"_a = to_python(std::move(result.latent)));
      },
      "x"_a, "lam"_a, "max_iter"_a, "tol"_a);

  module.def(
      "fscnn",
      [](py::handle x, double lambda, Index features, Index max_iter, double tol) {
        const FscnnOptions options{lambda, features, {max_iter, tol}};
        auto result = without_gil([&, x = dense_view(x)] { return fscnn(x, options); });
        return to_python(std::move(result.solution),
                         "selected"_a = to_python(std::move(result.selected)));
      },
      "x"_a, "lam"_a, "features"_a, "max_iter"_a, "tol"_a);

  module.def(
      "cil2",
      [](py::handle x, double lambda, bool by_row, Index max_iter, double tol) {
        const Cil2Options options{lambda, by_row, {max_iter, tol}};
        auto result = without_gil([&, x = dense_view(x)] { return cil2(x, options); });
        return to_python(std::move(result.solution),
                         "weights"_a = to_python(std::move(result.weights)));
      },
      "x"_a, "lam"_a, "by_row"_a, "max_iter"_a, "tol"_a);

  module.def(
      "scufs",
      [](py::handle x, std::optional<double> gamma, std::optional<double> lambda, double beta,
         Index neighbors, bool learn_l, bool learn_r, Index max_iter, double tol) {
        const ScufsOptions options{gamma,   lambda,  beta,           neighbors,
                                   learn_l, learn_r, {max_iter, tol}};
        auto result = without_gil([&, x = dense_view(x)] { return scufs(x, options); });
        return to_python(std::move(result.solution),
                         "dictionary"_a = to_python(std::move(result.dictionary)),
                         "weights"_a = to_python(std::move(result.weights)),
                         "feature_norms"_a = to_python(std::move(result.column_norms)),
                         "feature_scores"_a = to_python(std::move(result.feature_scores)),
                         "gamma"_a = result.gamma);
      },
      "x"_a, "gamma"_a, "lam"_a, "beta"_a, "neighbors"_a, "learn_l"_a, "learn_r"_a, "max_iter"_a,
      "tol"_a);
}

}  // namespace subspan::bindings
