// Values that users attach to agents: a network file's node attributes, or the rows of a CSV file.
#pragma once

#include <credence/settings.hpp>
#include <filesystem>
#include <string>
#include <vector>

#include "core/input_file.hpp"
#include "network/names.hpp"

namespace credence {

struct AgentColumn {
  std::string name;
  std::string file;
  std::vector<std::string> cells;    // by agent; empty where an agent has no value
  std::vector<std::uint32_t> lines;  // by agent, where in the file it stands; 0 if nowhere
  bool decimal_comma = false;
  Agent first = 0;  // whose the first cell is, of a network in parts

  /// The agent's value. An InputError names the file, line and agent unless it is in `range`.
  double number(Agent agent, const Range& range, const Names& names) const;
  /// Whether the agent's value is the text, number or truth value that `wanted` holds. Letter case
  /// makes no difference.
  bool equals(Agent agent, const Setting& wanted) const;
};

using AgentTable = std::vector<AgentColumn>;

/// Reads a CSV file whose first column, or one called `name` or `id`, holds agents' names. Of a
/// network in parts it reads the held agents, and may fail on only some ranks.
AgentTable read_agent_table(const std::filesystem::path& file, const Names& names);
AgentTable read_agent_table(const InputFile& file, const Names& names);

/// The names that a table has beyond those of a whole network. It must then have all of those too.
std::vector<std::string> agents_added_by(const InputFile& file, const Names& names);

}  // namespace credence
