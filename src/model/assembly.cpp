#include "model/assembly.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/choice.hpp>

#include "core/text.hpp"

namespace credence {
namespace {

// "groups.zealots.belief.mean" overrides "belief.mean".
std::string without_group(const std::string& key) {
  constexpr std::string_view section = "groups.";
  return key.starts_with(section) ? key.substr(key.find('.', section.size()) + 1) : key;
}

}  // namespace

bool anyone_sets(Setup& setup, const std::string& key) {
  const AgentValueReader& reader = Assembly::of(setup).reader;
  for (std::size_t group = 0; group < reader.groups(); ++group) {
    if (setup.settings.peek(reader.prefix(group) + key)) return true;
  }
  return false;
}

void make_recordable(Setup& setup, const std::string& key, const std::vector<AgentValue>& by_arm) {
  Registry& registry = Assembly::of(setup).registry;
  if (std::ranges::count(registry.variables, key, &Variable::name) > 0) return;
  std::vector<StartValue> values;
  values.reserve(by_arm.size());
  for (const AgentValue& value : by_arm) values.push_back(setup.start_value(value));
  const auto write = [values](const Agents& agents, Columns out) {
    agents.fill(out[0], values[agents.arm()]);
  };
  registry.variables.push_back(
      {.name = key, .meaning = "the agent's " + key, .by_arm = by_arm.size() > 1, .write = write});
}

AgentValue Setup::agent_value(const std::string& key, const Range& range,
                              std::optional<double> fallback) {
  const AgentValueReader& reader = Assembly::of(*this).reader;
  AgentValue common = AgentValue::constant(std::nan(""));
  if (!reader.all_override(key)) {
    common = reader.parse(fallback ? settings.get(key, *fallback) : settings.get(key), key, range);
  }
  AgentValue value = reader.with_overrides(common, key, range);
  make_recordable(*this, key, {value});
  return value;
}

Parameter Setup::parameter(const std::string& key, const Range& range,
                           std::optional<double> fallback) {
  return parameter(Assembly::of(*this).lane_value(key, range, fallback));
}

Parameter Setup::parameter(AgentValue value) {
  std::vector<AgentValue>& parameters = Assembly::of(*this).registry.parameters;
  parameters.push_back(std::move(value));
  return {parameters.size() - 1};
}

StartValue Setup::start_value(AgentValue value) {
  std::vector<AgentValue>& values = Assembly::of(*this).registry.start_values;
  values.push_back(std::move(value));
  return {values.size() - 1};
}

Field Setup::field(FieldSpec spec) { return Assembly::of(*this).registry.add(std::move(spec)); }

Memory Setup::memory(const std::string& name, const std::string& meaning) {
  const Assembly& setup = Assembly::of(*this);
  std::string own = name;
  // Events carry fields over by name, so a made-up one must not depend on the other parts.
  for (int number = 0; name.empty() && (own.empty() || setup.registry.field(own)); ++number) {
    own = fmt::format("memory {} of {}", number, lower(setup.part->text()));
  }
  return {field({.name = own, .by_arm = true, .saved = true, .meaning = meaning})};
}

Field Setup::choices() {
  std::optional<Field>& choices = Assembly::of(*this).choices_;
  if (!choices) choices = field({.name = "choices", .start = {Choice::not_yet}});
  return *choices;
}

void Setup::require_family(const std::vector<std::string>& families,
                           const std::string& instead) const {
  if (std::ranges::find(families, family->name) != families.end()) return;
  const Setting& rule = *static_cast<const Assembly&>(*this).part;
  rule.fail(fmt::format("is {}, which is for {} beliefs and means nothing for {} ones; use {}",
                        rule.toml(), fmt::join(families, " or "), family->name, instead));
}

AgentValue Assembly::lane_value(const std::string& key, const Range& range,
                                std::optional<double> fallback) {
  may_differ_by_lane(key);
  return agent_value(key, range, fallback);
}

std::string Assembly::shape() const {
  std::string shape = decisions_;
  for (const Setting* setting : settings.under("")) {
    // Networks and groups' members belong to a replicate.
    const std::string key = without_group(setting->key);
    const bool selects = key != setting->key && key.find('.') == std::string::npos;
    if (selects || key.starts_with("network.") || lane_keys_.contains(key)) continue;
    shape += setting->key + '=' + setting->toml() + '\n';
  }
  return shape;
}

}  // namespace credence
