#include "neighbours/partition.hpp"

#include "runtime/parallel.hpp"

namespace subspan::neighbours {
namespace {

// Up to this many centres, scanning all costs no more than a search among their cells.
constexpr Index kMostCentresInOne = 16 * kCellSize;
constexpr Index kLloydSteps = 3;
constexpr Index kTrainingPointsPerCell = 32;
constexpr Index kTrainingProbes = 3;

constexpr Index kCalibrationQueries = 256;
constexpr double kWantedRecall = 0.97;
// Each query may scan this many cells, or more while all of them stay within kFreeWork
// coordinates, which take about a second.
constexpr Index kAffordableProbes = 24;
constexpr double kFreeWork = 1e11;

std::vector<Cells> partition_centres(const MatrixOf<float>& centres) {
  return partition(view(centres), first_indices(centres.cols()), kMostCentresInOne);
}

MatrixOf<float> fit_centres(const Points& points, std::span<const int> columns, Index cells) {
  MatrixOf<float> centres = points(Eigen::all, columns.first(cells));
  const std::span<const int> training = columns.first(cells * kTrainingPointsPerCell);
  for (Index step = 0; step < kLloydSteps; ++step) {
    Groups<> members = members_of(
        nearest_centres(partition_centres(centres), points, training, kTrainingProbes), cells);
    parallel_for(cells, 64, [&](Index cell) {
      if (members[cell].empty()) return;
      Vector sum = Vector::Zero(points.rows());
      for (const int id : members[cell]) sum += points.col(training[id]).cast<double>();
      centres.col(cell) = (sum / double(members[cell].size())).cast<float>();
    });
  }
  return centres;
}

}  // namespace

std::vector<Cells> partition(const Points& points, std::span<const int> columns,
                             Index most_in_one) {
  if (std::ssize(columns) <= most_in_one) return {pack_one_cell(points, columns)};
  const Index cells = std::ssize(columns) / kCellSize;
  std::vector<Cells> levels = partition_centres(fit_centres(points, columns, cells));
  // A point goes where a query for it will look first.
  Groups<> members = members_of(nearest_centres(levels, points, columns, kCentreProbes), cells);
  levels.insert(levels.begin(), pack_cells(points, columns, members));
  return levels;
}

Index calibrate_probes(Levels levels, const Points& points, std::span<const int> columns,
                       Index count) {
  const Cells& cells = levels.front();
  if (levels.size() == 1) return 1;
  const double n = double(columns.size());
  const double free_probes = kFreeWork / (n * double(points.rows() * kCellSize));
  const Index most = std::min(cells.size(), std::max(kAffordableProbes, Index(free_probes)));

  std::vector<int> cell_of(columns.size());
  parallel_for(cells.size(), 256, [&](Index cell) {
    for (const int id : cells.lanes(cell)) {
      if (id >= 0) cell_of[id] = int(cell);
    }
  });
  // gains[r] counts the true neighbours that lie in their query's r-th nearest cell. The last
  // points are the queries, as they had no part in the centres.
  const std::span<const int> sample = columns.last(kCalibrationQueries);
  const Vector gains =
      parallel_sum<Vector>(std::ssize(sample), 64, Vector::Zero(most), [&](Block block) {
        const std::span<const int> queries = sample.subspan(block.begin, block.size);
        CellSearch search;
        const MatrixOf<Key> truth =
            search.nearest(levels, points, queries, count + 1, cells.size());
        const ViewOf<Key> probed =
            search.nearest(levels.subspan(1), points, queries, most, kCentreProbes);
        Vector part = Vector::Zero(most), held = Vector::Zero(cells.size());
        for (Index j = 0; j < block.size; ++j) {
          for (const Key key : truth.col(j).tail(count)) ++held[cell_of[id_of(key)]];
          for (Index rank = 0; rank < most; ++rank) part[rank] += held[id_of(probed(rank, j))];
          for (const Key key : truth.col(j).tail(count)) held[cell_of[id_of(key)]] = 0;
        }
        return part;
      });

  Index probes = 0;
  const double wanted = kWantedRecall * double(count * std::ssize(sample));
  for (double found = 0; found < wanted && probes < most;) found += gains[probes++];
  // Choosing more than half of the cells saves nothing over scanning them all.
  return 2 * probes > cells.size() ? cells.size() : probes;
}

}  // namespace subspan::neighbours
