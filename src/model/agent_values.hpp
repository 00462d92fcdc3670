// Reads the values that may differ by agent: numbers, distributions, columns and groups' overrides.
#pragma once

#include <credence/setup.hpp>

#include "network/agent_table.hpp"

namespace credence {

/// What is known about the agents before any network is drawn.
struct Roster {
  Agent agents = 0;
  const Names* names = nullptr;
  /// Where `column` is looked for, in this order.
  std::vector<const AgentTable*> tables;

  /// The column that a setting names.
  const AgentColumn& column(const Setting& name) const;
};

/// The agents in a list of names.
std::vector<Agent> agents_named(const Setting& list, const Names& names);

class AgentValueReader {
 public:
  /// `groups` are the names of groups 1, 2, ..., and `named` is `Groups::named()`.
  AgentValueReader(Settings& settings, std::uint64_t seed, const Roster& roster,
                   std::vector<std::string> groups, std::span<const std::uint8_t> named)
      : settings_(settings),
        seed_(seed),
        roster_(roster),
        groups_(std::move(groups)),
        named_(named) {}

  Agent agents() const { return roster_.agents; }
  /// With `rest`, which is group 0.
  std::size_t groups() const { return groups_.size() + 1; }
  /// What stands before the keys that a group overrides; nothing for `rest`.
  std::string prefix(std::size_t group) const;
  /// The setting with which a group overrides `key`. Null if it has none, as `rest` never does.
  const Setting* override_of(std::size_t group, const std::string& key) const;

  /// One setting's value. Its draws depend on `key` and `arm`, and not on the group.
  AgentValue parse(const Setting& setting, const std::string& key, const Range& range,
                   std::size_t arm = 0) const;
  /// `base`, except in the groups that override `key`.
  AgentValue with_overrides(const AgentValue& base, const std::string& key, const Range& range,
                            std::size_t arm = 0) const;

 private:
  bool replaces(std::size_t group, const std::string& key) const;
  std::vector<bool> possible_users(const Setting& setting, const std::string& key) const;

  Settings& settings_;
  std::uint64_t seed_;
  const Roster& roster_;
  std::vector<std::string> groups_;
  std::span<const std::uint8_t> named_;
};

/// Each agent takes the value of its group.
AgentValue by_group(std::vector<AgentValue> values);

}  // namespace credence
