// The order in which some formulas are worked out, with as little as possible left to each link.
//
// Every agent first sends its *channels*: the values that depend on a link's source alone. Then
// come rounds, one for each depth of aggregates within aggregates. In a round every agent works out
// what depends on itself alone, each link does the rest, and the aggregates are taken.
#pragma once

#include "formula/program.hpp"

namespace credence::formula {

struct Plan {
  struct Round {
    Program of_agents;
    /// Writes the argument of each aggregate in turn, or in the last round the links' results.
    Program of_links;
    std::vector<Value> aggregates;
    /// Sums and pooled means of a channel as it is, which need no program.
    std::vector<Value> of_channels;
  };

  Plan() = default;
  /// The last round writes the results. The agents' come first in its program.
  Plan(const Graph& graph, const std::vector<Value>& agent_results,
       const std::vector<Value>& link_results);

  /// The nodes of kind `source`. `sending` writes the argument of each.
  std::vector<Value> channels;
  Program sending;
  std::vector<Round> rounds;
};

}  // namespace credence::formula
