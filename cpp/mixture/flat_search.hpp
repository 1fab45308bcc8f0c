// Searches for the flats that the samples lie on.
//
// EM alone stops with one Gaussian across several flats and several on one. So each round seeds
// spare Gaussians on neighbourhoods that are explained badly, refines them all, and merges the
// pairs that lose least. The best round wins.
#pragma once

#include <cstdint>

#include "mixture/flats.hpp"

namespace subspan {

struct FlatOptions {
  Index fewest, most;  // Between these numbers, two flats that are no more than a bend are merged.
  Index patience;      // It stops after this many rounds in a row that find no better flats.
  FlatShape limits;    // A clear flat has at least this gap, and at most this thickness and bend.
  std::uint64_t seed = 0;
};

struct FoundFlats {
  std::vector<Flat> flats;  // None, if no round kept `fewest`.
  Indices labels;           // Each sample's likeliest flat, by the fit to the others, or −1.
  double evidence;          // As in `Memberships`.
  double certainty;         // The mean weight of that flat, from 0 for even weights to 1.
  bool is_clear;            // Whether every flat is clear.
};

FoundFlats find_flats(const View& x, const FlatOptions& options);

// The Gaussian of each label. Every label from 0 to the largest must have a sample.
std::vector<Flat> fit_flats(const View& x, const Indices& labels);

// The evidence that EM reaches from some labels.
double flat_evidence(const View& x, const Indices& labels);

}  // namespace subspan
