// How well a whole network falls into communities.
#pragma once

#include "network/network.hpp"

namespace credence {

/// The category of an agent who has none. The others are numbered below the number of agents.
inline constexpr Agent no_category = ~Agent{0};

/// Of the arcs between agents that have a category. Both are NaN if there are none.
struct SharesWithin {
  double found;      // that stay within a category
  double by_chance;  // that would, if the arcs' ends were paired at random
};

SharesWithin shares_within(const Network& network, std::span<const Agent> categories,
                           bool use_weights);

/// Newman and Girvan's, with weights; for a directed network, Leicht and Newman's.
inline double modularity(const Network& network, std::span<const Agent> categories) {
  const auto [found, by_chance] = shares_within(network, categories, network.weighted());
  return found - by_chance;
}

struct Communities {
  std::vector<Agent> of;  // by agent, numbered from 0
  Agent count;
  bool cut_short;  // by the budget of work
};

/// Communities of high modularity, in a network with rows. A network always gets the same ones.
Communities find_communities(const Network& network);

}  // namespace credence
