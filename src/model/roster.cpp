#include "model/roster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"

namespace credence {

const AgentColumn& Roster::column(const Setting& name) const {
  const AgentColumn* other_case = nullptr;
  std::vector<std::string> known;
  for (const AgentTable* table : tables) {
    for (const AgentColumn& column : *table) {
      if (column.name == name.text()) return column;
      if (!other_case && lower(column.name) == lower(name.text())) other_case = &column;
      known.push_back(column.name);
    }
  }
  if (other_case) return *other_case;
  name.fail(fmt::format(
      "is {}, but neither agents.file nor the network has such a column; {}", name.toml(),
      known.empty() ? "there are none" : fmt::format("there are: {}", fmt::join(known, ", "))));
}

std::vector<Agent> agents_named(const Setting& list, const Names& names) {
  std::vector<Agent> agents;
  for (const std::string& name : list.names()) {
    const std::optional<Agent> agent = names.find(name);
    if (!agent) list.fail(fmt::format("lists '{}', but no agent has that name", name));
    agents.push_back(*agent);
  }
  return agents;
}

}  // namespace credence
