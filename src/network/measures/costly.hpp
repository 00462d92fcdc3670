// The measures that take more than a pass over the edges, of a whole network with rows.
//
// Each has a budget, counted in edges visited and never in seconds, so that a network gives the
// same values on every machine. Past the budget it answers with an estimate.
#pragma once

#include <algorithm>
#include <credence/math.hpp>
#include <credence/random.hpp>
#include <limits>

#include "network/network.hpp"

namespace credence {

struct Measured {
  double value = std::numeric_limits<double>::quiet_NaN();
  bool estimated = false;
};

Measured mean_clustering(const Network& network);

struct Distances {
  Measured mean;
  Measured diameter;
};

Distances measure_distances(const Network& network);

/// Of the default weights: 1/(d+1) for oneself, and the rest in proportion to the edges' weights.
struct Mixing {
  Measured spectral_gap;
  Measured effective_agents;
};

/// For two or more agents, all connected.
Mixing undirected_mixing(const Network& network);
Mixing directed_mixing(const Network& network);

/// How many passes over the network fit in `budget`, but no fewer than `least`.
inline std::size_t affordable_passes(const Network& network, double budget, std::size_t least) {
  const double pass = double(network.arcs()) + 4.0 * network.agents();
  return std::max(least, static_cast<std::size_t>(budget / pass));
}

/// The same for every run, so that a network has one set of measures.
inline Stream measure_stream() { return {{0, Purpose::measure}, 0, 0}; }

}  // namespace credence
