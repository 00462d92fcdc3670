// What a world, a choice or a rule is given when it is made, once for each condition.
#pragma once

#include <credence/agents.hpp>
#include <credence/settings.hpp>
#include <functional>

namespace credence {

class Assembly;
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
  Setup(const Setup&) = delete;

  Settings& settings;
  const std::uint64_t seed;
  /// For choices and rules; a world is made before either.
  const World* world = nullptr;
  const Family* family = nullptr;

  /// Declares a key that takes a number, a distribution or a column, and that groups may override.
  /// Without a `fallback` it must be given.
  Parameter parameter(const std::string& key, const Range& range,
                      std::optional<double> fallback = {});
  /// The same key as a function, for values that are worked out from it.
  AgentValue agent_value(const std::string& key, const Range& range,
                         std::optional<double> fallback = {});
  /// Makes a value available to tiles, as `agents[parameter]`.
  Parameter parameter(AgentValue value);
  /// The same, as `agents.fill(column, value)`.
  StartValue start_value(AgentValue value);

  /// Declares some state. The name must be new.
  Field field(FieldSpec spec);
  /// A number for each agent and arm, which starts at 0 and is saved. With a name and a meaning,
  /// `output.variables` can record it.
  Memory memory(const std::string& name = {}, const std::string& meaning = {});
  /// In a bandit, the field with what each agent has chosen in this step: an arm, or
  /// `Choice::known`.
  Field choices();

  /// Refuses the rule for beliefs of any other family, and names the rule to use `instead`.
  void require_family(const std::vector<std::string>& families, const std::string& instead) const;

 private:
  friend Assembly;
  Setup(Settings& settings, std::uint64_t seed) : settings(settings), seed(seed) {}
};

}  // namespace credence
