// Reads the values that may differ by agent: numbers, distributions, columns and groups' overrides.
#pragma once

#include <credence/setup.hpp>

#include "model/groups.hpp"

namespace credence {

/// The range of a value that may also be written as true or false.
inline constexpr Range yes_or_no = Range::counts(0, 1);

class AgentValueReader {
 public:
  AgentValueReader(Settings& settings, std::uint64_t seed, const Roster& roster,
                   const Groups& groups)
      : settings_(settings), seed_(seed), roster_(roster), groups_(groups) {}

  /// By exclusive group, whether it follows the rule that is being made. Empty between rules.
  std::vector<bool> audience;
  /// Whether each group of the audience overrides the key, so that nobody needs a common value.
  bool all_override(const std::string& key) const;

  const Roster& roster() const { return roster_; }
  /// The number of exclusive groups, with `rest`, which is group 0.
  std::size_t groups() const { return groups_.names().size() + 1; }
  bool is_empty(std::size_t group) const { return groups_.is_empty(group); }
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
  /// The mean over agents of a key's value. Each group weighs as much as its usual size.
  double mean_of(const std::string& key, const Range& range) const;

 private:
  double mean_of(const Setting& setting, const std::string& key, const Range& range) const;
  bool replaces(std::size_t group, const std::string& key) const;
  std::function<bool(Agent)> applies_to(const Setting& setting, const std::string& key) const;

  Settings& settings_;
  std::uint64_t seed_;
  const Roster& roster_;
  const Groups& groups_;
};

/// Each agent takes the value of its group.
AgentValue by_group(std::vector<AgentValue> values);

}  // namespace credence
