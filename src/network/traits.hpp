// The columns of the agents that a network's assortativity and modularity are measured by.
#pragma once

#include "network/agent_table.hpp"

namespace credence {

/// By agent. Either is empty if its key is not given.
struct Traits {
  std::vector<double> numbers;    // NaN where an agent has none
  std::vector<Agent> categories;  // `no_category` where an agent has none
};

/// Asks for network.numeric_attribute and network.category_attribute, whose columns `find` knows.
Traits read_traits(Settings& settings, const Names& names,
                   const std::function<const AgentColumn&(const Setting& name)>& find);

}  // namespace credence
