#include "model/catalogue.hpp"

#include <stdexcept>

#include "core/text.hpp"
#include "model/choices/choices.hpp"
#include "model/formulas/formulas.hpp"
#include "model/mixed_rules.hpp"
#include "model/rules/rules.hpp"
#include "model/worlds/worlds.hpp"

namespace credence {
namespace {

template <class Make>
WorldFactory built_in(Make make) {
  return [make](Setup& setup) { return make(Assembly::of(setup)); };
}

std::map<std::string, WorldFactory>& worlds() {
  static std::map<std::string, WorldFactory> all{
      {"coin", built_in(make_coin)},
      {"poisson", built_in(make_poisson)},
      {"normal", built_in(make_normal)},
      {"bandit", built_in(make_bandit)},
  };
  return all;
}

std::map<std::string, ChoiceFactory>& choices() {
  static std::map<std::string, ChoiceFactory> all{
      {"greedy", make_greedy},
      {"epsilon-greedy", make_epsilon_greedy},
      {"thompson", make_thompson},
      {"formula", make_formula_choice},
  };
  return all;
}

std::map<std::string, RuleFactory>& rules() {
  static std::map<std::string, RuleFactory> all{
      {"none", make_none},
      {"average", make_average},
      {"bounded-confidence", make_bounded_confidence},
      {"geometric-odds", make_geometric_odds},
      {"multiplicative-odds", make_multiplicative_odds},
      {"linear", make_linear},
      {"geometric", make_geometric},
      {"multiplicative", make_multiplicative},
      {"evidence", make_evidence},
      {"mistrust", make_mistrust},
      {"formula", make_formula_rule},
  };
  return all;
}

template <class Factory>
void add(std::map<std::string, Factory>& all, const std::string& name, Factory make) {
  if (all.try_emplace(name, std::move(make)).second) return;
  throw std::invalid_argument("the name '" + name + "' is already taken");
}

template <class Factory>
auto make_named(const std::map<std::string, Factory>& all, const Setting& setting, Setup& setup) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const auto& [name, make] : all) names.push_back(name);
  Assembly::of(setup).part = &setting;
  return all.at(setting.choice(names))(setup);
}

// The rules that `key` names, for everyone and in groups. Each is made once, for all who follow it.
template <class Part, class Make>
std::unique_ptr<Part> make_for_groups(Assembly& setup, const std::string& key, const char* fallback,
                                      Make make) {
  std::vector<Followed<Part>> parts;
  const Setting& common = setup.settings.get(key, fallback);
  for (std::size_t group = 0; group < setup.reader.groups(); ++group) {
    const Setting* own = setup.reader.override_of(group, key);
    const Setting& name = own ? *own : common;
    auto same = std::ranges::find(parts, lower(name.toml()),
                                  [](auto& one) { return lower(one.named_by->toml()); });
    if (same == parts.end()) {
      same = parts.insert(same, {nullptr, &name, std::vector<bool>(setup.reader.groups())});
    }
    same->groups[group] = true;
  }
  for (Followed<Part>& one : parts) {
    setup.reader.audience = one.groups;
    one.part = make(*one.named_by);
  }
  setup.reader.audience.clear();
  return parts.size() == 1 ? std::move(parts[0].part) : mix(setup, std::move(parts));
}

}  // namespace

void add_world(const std::string& name, WorldFactory make) { add(worlds(), name, std::move(make)); }

void add_choice(const std::string& name, ChoiceFactory make) {
  add(choices(), name, std::move(make));
}

void add_rule(const std::string& name, RuleFactory make) { add(rules(), name, std::move(make)); }

std::unique_ptr<World> make_world(Setup& setup) {
  return make_named(worlds(), setup.settings.get("world.kind", "coin"), setup);
}

std::unique_ptr<Choice> make_choice(Setup& setup) {
  return make_for_groups<Choice>(
      Assembly::of(setup), "choice.rule", "greedy",
      [&](const Setting& name) { return make_named(choices(), name, setup); });
}

std::unique_ptr<Rule> make_rule(Setup& setup) {
  return make_for_groups<Rule>(Assembly::of(setup), "social.rule", "average",
                               [&](const Setting& name) {
                                 std::unique_ptr<Rule> rule = make_named(rules(), name, setup);
                                 if (rule->sends == Rule::Sends::mean) rule->channels = 1;
                                 if (rule->sends == Rule::Sends::evidence) rule->channels = 2;
                                 return rule;
                               });
}

}  // namespace credence
