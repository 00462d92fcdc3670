// What is known about the agents of a condition before any network is drawn.
#pragma once

#include "network/agent_table.hpp"

namespace credence {

class ContactRecord;

struct Roster {
  Agent agents = 0;
  const Names* names = nullptr;
  /// Where `column` is looked for, in this order.
  std::vector<const AgentTable*> tables = {};
  /// Of every network that the condition can draw.
  bool complete = false, weighted = false;
  /// The links of each step, under network.time.
  const ContactRecord* contacts = nullptr;

  /// The column that a setting names.
  const AgentColumn& column(const Setting& name) const;
};

/// The agents in a list of names.
std::vector<Agent> agents_named(const Setting& list, const Names& names);

}  // namespace credence
