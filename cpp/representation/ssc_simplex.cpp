#include "representation/ssc_simplex.hpp"

#include "linalg/top_k.hpp"
#include "optimise/columns.hpp"
#include "optimise/simplex.hpp"

// Each round screens all atoms against the dual points of a block of samples in one product, and
// solves each programme on its basis and the best of the other atoms.
namespace subspan {
namespace {

// Atoms this close to violating optimality often do so after a few steps.
constexpr double kNearViolation = 0.8;

struct Programme {
  Index sample;
  Simplex simplex;
  TopK candidates;
  History history;
};

struct Workspace {
  Matrix duals, tile;
  Simplex::Tableau tableau;
};

double objective(const Matrix& atoms, const Programme& programme) {
  Vector errors = atoms.col(programme.sample);
  double sum = 0;
  for (const Entry& entry : programme.simplex.solution()) {
    errors -= entry.value * atoms.col(entry.index);
    sum += std::abs(entry.value);
  }
  return sum + errors.lpNorm<1>();
}

void screen(const Matrix& atoms, std::span<Programme* const> open, Workspace& work) {
  work.duals.resize(atoms.rows(), std::ssize(open));
  for (Index j = 0; j < std::ssize(open); ++j) {
    work.duals.col(j) = open[j]->simplex.dual();
    open[j]->candidates.reset({2 * atoms.rows() + 16, true, kNearViolation}, open[j]->sample);
  }
  stream_products<double>(view(atoms), view(work.duals), work.tile,
                          [&](Index j, Index first, const double* values, Index length) {
                            open[j]->candidates.offer(first, values, length);
                          });
}

// False if the programme is now known to be solved.
bool improve(const Matrix& atoms, double tolerance, Programme& programme, Workspace& work) {
  std::vector<int> columns;
  double violation = 0;
  for (const Entry& entry : programme.candidates.finish()) {
    if (programme.simplex.uses(entry.index)) continue;
    columns.push_back(entry.index);
    violation = std::max(violation, std::abs(entry.value) - 1);
  }
  const bool moved =
      violation > tolerance && programme.simplex.improve(atoms, columns, tolerance, work.tableau);
  if (moved || programme.history.objective.empty()) {
    programme.history.objective.push_back(objective(atoms, programme));
  }
  return moved;
}

}  // namespace

Solution<Sparse> ssc_simplex(const View& x, const SscSimplexOptions& options) {
  const Index n = x.cols();
  const Matrix atoms = evaluate(options.weight * x);
  PerThread<Workspace> workspaces;
  return solve_columns(
      n, n, batch_size(n, x.rows() * x.rows()), [&](Block block, ColumnWriter& writer) {
        std::vector<Programme> programmes;
        for (Index j = block.begin; j < block.end(); ++j) {
          programmes.push_back({j, Simplex(atoms.col(j)), {}, {{}, false}});
        }
        std::vector<Programme*> open;
        for (Programme& programme : programmes) open.push_back(&programme);
        for (Index round = 0; round < options.stop.max_iterations && !open.empty(); ++round) {
          screen(atoms, open, workspaces[block]);
          for (Programme* programme : open) {
            programme->history.converged =
                !improve(atoms, options.stop.tolerance, *programme, workspaces[block]);
            poll();
          }
          std::erase_if(open,
                        [](const Programme* programme) { return programme->history.converged; });
        }
        History history;
        for (const Programme& programme : programmes) {
          history += programme.history;
          writer.append(programme.simplex.solution());
        }
        return history;
      });
}

}  // namespace subspan
