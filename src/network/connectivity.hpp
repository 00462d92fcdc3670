// Who can reach whom in a whole network.
#pragma once

#include "network/network.hpp"

namespace credence {

/// Weak ones: directions are ignored.
Agent count_components(const Network& network);

/// The sets of agents that all reach each other along the arrows.
struct StrongComponents {
  std::vector<Agent> of;  // by agent
  /// Those that listen to nobody outside.
  std::vector<Agent> closed;
};

StrongComponents find_strong_components(const Network& network);

/// By agent, the fewest edges that lead from it to `target`; 0 if none do.
std::vector<Agent> distances_to(const Network& network, Agent target);

}  // namespace credence
