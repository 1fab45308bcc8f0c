#include "representation/fscnn.hpp"

#include "linalg/groups.hpp"
#include "linalg/products.hpp"
#include "representation/lrsc.hpp"

namespace subspan {

// For a fixed p the problem is LRSC on the selected features, with τ = 1/λ, and for a fixed C the
// best p takes the smallest residuals. Both steps are exact, so the objective falls until p
// repeats.
FscnnResult fscnn(const View& x, const FscnnOptions& options) {
  Indices selected, next = Indices::LinSpaced(x.rows(), 0, int(x.rows()) - 1);
  Factored c;
  History history = iterate(options.stop, [&](Index) {
    selected = next;
    const Matrix rows = evaluate(x(selected, Eigen::all));
    Solution<Factored> step = lrsc(view(rows), {.tau = 1 / options.lambda});
    c = std::move(step.c);
    const Vector losses = row_squares(residual(x, c)) / 2;
    std::vector<int> order = first_indices(x.rows());
    std::ranges::stable_sort(order, {}, [&](int i) { return losses[i]; });
    next = Eigen::Map<Indices>(order.data(), options.features);
    std::sort(next.begin(), next.end());
    const double objective = options.lambda * step.history.objective.back();
    const double saving =
        (losses(selected).sum() - losses(next).sum()) / std::max(objective, 1e-300);
    return Step{objective, selected.size() > next.size() ? kInfinity : saving};
  });
  return {{std::move(c), std::move(history)}, selected.size() > next.size() ? next : selected};
}

}  // namespace subspan
