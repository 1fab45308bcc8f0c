#include "model/votes.hpp"

#include <utility>

#include "runtime/parallel.hpp"

namespace subspan {
namespace {

// Calls count(j, label, weight) once for each label that column j has weight on.
template <class Links, class Count>
void tally(const Links& links, const Indices& labels, bool skip_diagonal, Count count) {
  const Index clusters = labels.maxCoeff() + 1;
  parallel_blocks(links.cols(), 1024, [&](Block block) {
    std::vector<double> sums(clusters);
    for (Index j = block.begin; j < block.end(); ++j) {
      for (Eigen::InnerIterator<Links> link(links, j); link; ++link) {
        if (!skip_diagonal || link.index() != j) sums[labels[link.index()]] += link.value();
      }
      for (Eigen::InnerIterator<Links> link(links, j); link; ++link) {
        const int label = labels[link.index()];
        if (sums[label] != 0) count(j, label, std::exchange(sums[label], 0));
      }
    }
  });
}

}  // namespace

Indices vote(const SparseView& links, const Indices& labels) {
  Indices winners = Indices::Constant(links.cols(), -1);
  Vector most = Vector::Zero(links.cols());
  tally(links, labels, false, [&](Index j, int label, double weight) {
    if (weight > most[j]) most[j] = weight, winners[j] = label;
  });
  return winners;
}

Vector vote_margins(const AnyView& links, const Indices& labels, const Indices& own_labels,
                    bool skip_diagonal) {
  Eigen::ArrayXd own = Eigen::ArrayXd::Zero(own_labels.size()), rival = own;
  const auto count = [&](Index j, int label, double weight) {
    double& slot = label == own_labels[j] ? own[j] : rival[j];
    slot = std::max(slot, weight);
  };
  std::visit([&](const auto& matrix) { tally(matrix, labels, skip_diagonal, count); }, links);
  return (own - rival).max(0.0) / (own + rival).max(1e-300);
}

}  // namespace subspan
