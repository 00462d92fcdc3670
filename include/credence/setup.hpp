// What a world or a rule is given when it is made, once for each condition.
#pragma once

#include <credence/agents.hpp>
#include <credence/settings.hpp>
#include <functional>

namespace credence {

class AgentValueReader;
class World;

/// A number that may differ by agent and replicate, and is a pure function of the two.
struct AgentValue {
  std::function<double(const AgentId&)> at;
  double low = -infinity;
  double high = infinity;
  double distinct = infinity;  // at most this many different values

  static AgentValue constant(double value) {
    return {[value](const AgentId&) { return value; }, value, value, 1};
  }
  bool is_constant() const { return distinct == 1; }
  double of(const AgentId& agent) const { return is_constant() && low == high ? low : at(agent); }
};

class Setup {
 public:
  Setup(Settings& settings, std::uint64_t seed, AgentValueReader& reader)
      : settings(settings), seed(seed), reader(reader) {}

  Settings& settings;
  const std::uint64_t seed;
  AgentValueReader& reader;
  /// For rules; a world is made before either.
  const World* world = nullptr;
  const Family* family = nullptr;

  /// Declares a key that takes a number, a distribution or a column, and that groups may override.
  /// Without a `fallback` it must be given.
  AgentValue agent_value(const std::string& key, const Range& range,
                         std::optional<double> fallback = {});
  /// Makes a value available to tiles, as `agents[parameter]`.
  Parameter parameter(AgentValue value);
  Parameter parameter(const std::string& key, const Range& range,
                      std::optional<double> fallback = {}) {
    return parameter(agent_value(key, range, fallback));
  }
  /// A number for each agent and arm, which starts at 0.
  Memory memory() { return {memories_++}; }

  /// Refuses the rule for beliefs of any other family, and names the rule to use `instead`.
  void require_family(const std::vector<std::string>& families, const std::string& instead) const;

  const std::vector<AgentValue>& parameters() const { return parameters_; }
  std::size_t memories() const { return memories_; }

 private:
  std::vector<AgentValue> parameters_;
  std::size_t memories_ = 0;
};

}  // namespace credence
