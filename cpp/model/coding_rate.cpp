#include "model/coding_rate.hpp"

#include <Eigen/Cholesky>

#include "linalg/groups.hpp"
#include "linalg/products.hpp"

namespace subspan {

Vector coding_rates(const View& x, const Indices& labels, const Vector& precisions) {
  const auto clusters = members_of(labels, labels.maxCoeff() + 1);
  const Vector zero = Vector::Zero(precisions.size());
  const Vector total = parallel_sum(clusters.size(), 4, zero, [&](Block block) {
    Vector rates = zero;
    for (Index c = block.begin; c < block.end(); ++c) {
      if (clusters[c].empty()) continue;
      const Matrix a = x(Eigen::all, clusters[c]);
      const Matrix moment = smaller_gram(a);
      for (Index p = 0; p < precisions.size(); ++p) {
        Matrix system = moment / (double(a.cols()) * precisions[p]);
        system.diagonal().array() += 1;
        const Eigen::LLT<Eigen::Ref<Matrix>> factor(system);
        rates[p] += 2 * double(a.cols()) * system.diagonal().array().abs().log().sum();
      }
    }
    return rates;
  });
  return total / double(x.cols());
}

}  // namespace subspan
