// The mathematics of one condition: its world, beliefs, rule, groups and outcomes.
#pragma once

#include "model/groups.hpp"
#include "model/outcome.hpp"

namespace credence {

/// How much weight agents give themselves.
struct SelfWeight {
  AgentValue value;            // NaN where the network decides
  bool from_loops = false;     // by its loops; otherwise an agent counts like one more source
  bool default_or_one = true;  // no agent has any other self-weight
};

struct Model {
  /// Asks for, and checks, every key that is not about the network or the output.
  Model(Settings& settings, std::uint64_t seed, const Roster& roster);

  /// Whether social.self_weight is "network", which decides how a network file is read.
  static bool uses_loops(const Settings& settings);

  bool is_bandit() const;
  std::size_t columns_per_arm() const { return family->flat.size() + memories; }
  std::size_t state_columns() const { return world->arms * columns_per_arm(); }

  std::uint64_t seed;
  const Names& names;
  Groups groups;
  std::unique_ptr<World> world;
  std::unique_ptr<Family> family;
  std::unique_ptr<Rule> rule;
  std::unique_ptr<Judge> judge;
  SelfWeight self_weight;
  std::vector<AgentValue> parameters;
  std::size_t memories = 0;
};

}  // namespace credence
