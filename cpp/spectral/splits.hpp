// How well each cluster stands apart, and how easily it falls in two.
#pragma once

#include "spectral/level.hpp"

namespace subspan {

// Cut over mass, or 0 with no mass, for each label from 0 to the largest.
std::vector<double> conductances(const Level& level, const Labels& labels);

// For each label from 0 to the largest, the conductance of the best roughly balanced bisection
// that is found in the cluster's own subgraph: the weight between the halves over the smaller
// volume. A cluster that has no such bisection, or no edge, gets 1.
std::vector<double> split_conductances(const Level& level, const Labels& labels);

}  // namespace subspan
