// Each solver with the settings that its Python class has by default on unit rows.
#include "harness.hpp"
#include "linalg/products.hpp"
#include "representation/affine_newton.hpp"
#include "representation/cil2.hpp"
#include "representation/elastic_net.hpp"
#include "representation/fscnn.hpp"
#include "representation/kernel_lsr.hpp"
#include "representation/l0_ssc.hpp"
#include "representation/latlrr.hpp"
#include "representation/lrr.hpp"
#include "representation/lrrsc_published.hpp"
#include "representation/lrsc.hpp"
#include "representation/lsr.hpp"
#include "representation/omp.hpp"
#include "representation/scufs.hpp"
#include "representation/smr.hpp"
#include "representation/ssc_admm.hpp"
#include "representation/ssc_published.hpp"

namespace subspan::bench {
namespace {

constexpr double kCacheBytes = 512e6;

template <class Solve>
void add_solver(const std::string& name, Solve solve) {
  add(name, [solve](const View& x) { return [solve, x] { return solve(x); }; });
}

Solution<Sparse> lasso(const View& x, const ElasticNetOptions& options) {
  const auto dictionary = make_dictionary(x, elastic_net_workload(x.cols(), kCacheBytes));
  return elastic_net(*dictionary, {0, x.cols()}, options);
}

Solution<Sparse> l0_with_identity(const View& x) {
  Sparse atoms = sparse_from_dense(x), identity(x.rows(), x.rows());
  identity.setIdentity();
  atoms.conservativeResize(x.rows(), x.cols() + x.rows());
  atoms.rightCols(x.rows()) = identity;
  atoms.makeCompressed();
  const auto dictionary = make_dictionary(view(atoms), elastic_net_workload(x.cols(), kCacheBytes));
  return l0_ssc(*dictionary, {0, x.cols()}, {0.02, 0.03, 0.02, {10000, 1e-5}});
}

}  // namespace

void add_representations() {
  add_solver("lsr", [](const View& x) { return lsr(x, {0.3, true}); });
  add_solver("kernellsr", [](const View& x) { return kernel_lsr(gram(x), {0.3, 1}); });
  add_solver("smr", [](const View& x) { return smr(x, {0.3}); });
  add_solver("ssc", [](const View& x) {
    return lasso(x, {.threshold = coherences(x).minCoeff() / 100, .stop = {2000, 1e-3}});
  });
  add_solver("ssc_affine", [](const View& x) {
    const double lambda = 800 / coherences(x).minCoeff();
    if (x.rows() > 256) return lasso(x, {1 / lambda, false, 0.3, true, {2000, 1e-3}});
    return affine_newton(x, {lambda, 0.3, {2000, 1e-3}});
  });
  add_solver("ssc_outliers", [](const View& x) {
    const double weight = 20 / x.colwise().lpNorm<1>().maxCoeff();
    return ssc_admm(x, {.loss = {.l1 = weight}, .stop = {2000, 1e-3}});
  });
  add_solver("ssc_published", [](const View& x) {
    return published_ssc(x, {100, coherences(x).minCoeff(), {}, false, {199, 2e-4}});
  });
  add_solver("ssc_published_outliers", [](const View& x) {
    const double weight = 20 / x.colwise().lpNorm<1>().maxCoeff();
    const Vector peaks = x.cwiseAbs().colwise().maxCoeff() / weight;
    const double coherence = coherences(x).cwiseMax(peaks).minCoeff();
    return published_ssc(x, {20, coherence, weight, false, {149, 2e-4}});
  });
  add_solver("ensc",
             [](const View& x) { return lasso(x, {0.02, true, 1.0 / 9, false, {200, 1e-3}}); });
  add_solver("omp", [](const View& x) { return omp(x, {0, x.cols()}, {10, 1e-6}, kCacheBytes); });
  add_solver("l0ssc", l0_with_identity);
  add_solver("lrr", [](const View& x) { return lrr(x, {3, false, x.cols(), {10000, 1e-5}}); });
  add_solver("lrrsc", [](const View& x) { return lrr(x, {3, true, x.cols(), {10000, 1e-5}}); });
  add_solver("lrrsc_published",
             [](const View& x) { return published_lrrsc(x, {3, x.cols(), {500, 1e-6}}); });
  add_solver("lrsc", [](const View& x) { return lrsc(x, {.tau = 30}); });
  add_solver("latlrr", [](const View& x) {
    return latlrr(x, {3 / std::sqrt(double(x.rows())), {1000, 1e-3}});
  });
  add_solver("fscnn",
             [](const View& x) { return fscnn(x, {0.03, x.rows() * 9 / 10, {100, 1e-4}}); });
  add_solver("cil2", [](const View& x) { return cil2(x, {0.1, false, {1000, 2e-3}}); });
  add_solver("cil2_row", [](const View& x) { return cil2(x, {0.1, true, {1000, 2e-3}}); });
  add_solver("scufs",
             [](const View& x) { return scufs(x, {{}, {}, 0, 3, true, true, {300, 1e-3}}); });
  add_solver("scufs_l",
             [](const View& x) { return scufs(x, {{}, {}, 0.1, 3, true, true, {300, 1e-3}}); });
}

}  // namespace subspan::bench
