// The samples as the atoms of a sparse fit. The solvers ask for two things only, so they work the
// same on a cached Gram matrix, on dense samples and on sparse ones.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "linalg/top_k.hpp"
#include "optimise/active_set.hpp"
#include "optimise/iteration.hpp"

namespace subspan {

// x_sample ≈ Σ weights[k] x_atoms[k]
struct Fit {
  int sample = 0;
  std::vector<int> atoms;
  std::vector<double> weights;
  double offset = 0;           // Taken off every correlation.
  TopK candidates;             // Receives the correlations of the residual with all atoms.
  bool accepts_rough = false;  // Allows a faster screen, whose values are off by up to
  double roughness = 0;        // this much.
};

// Buffers that one thread reuses between calls.
struct Scratch {
  Matrix left, right;
  MatrixOf<float> residuals, tile;
  std::vector<int> slots, indices;
  Matrix gram;
  ActiveSet solver;
};

class Dictionary {
 public:
  virtual ~Dictionary() = default;
  virtual Index size() const = 0;

  // out(i, j) = x_rows[i]ᵀ x_cols[j], in float64. It costs half if both are the same span.
  virtual void inner(std::span<const int> rows, std::span<const int> cols, Matrix& out,
                     Scratch& scratch) const = 0;

  // Offers each fit's correlations to its `candidates`. They may be rounded to float32.
  virtual void screen(std::span<Fit* const> fits, Scratch& scratch) const = 0;

  // How many fits to screen together.
  virtual Index batch() const = 0;

  double longest_atom = 0;
};

// The samples to fit: all of them, or one share of a distributed job.
struct Range {
  Index begin;
  Index size;
};

// What a solver will ask, from which the cheapest dictionary follows.
struct Workload {
  Index fits;
  double screens;  // For each fit.
  double atoms;    // In a typical fit.
  double cache_bytes;
};

// `x` must outlive the dictionary, and its magnitudes must be well inside float32's range.
std::unique_ptr<Dictionary> make_dictionary(const AnyView& x, const Workload& workload);

// Solves a batch of fits at a time, in parallel, and collects their weights as columns.
Solution<Sparse> fit_samples(const Dictionary& dictionary, Range samples,
                             const std::function<History(std::span<Fit>, Scratch&)>& solve);

// max over i ≠ j of |x_iᵀx_j|, for each sample j.
Vector coherences(const AnyView& x);

}  // namespace subspan
