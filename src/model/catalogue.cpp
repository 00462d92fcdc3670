#include "model/catalogue.hpp"

#include <stdexcept>

#include "model/choices/choices.hpp"
#include "model/formulas/formulas.hpp"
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
const Factory& named(const std::map<std::string, Factory>& all, const Setting& setting) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const auto& [name, make] : all) names.push_back(name);
  return all.at(setting.choice(names));
}

}  // namespace

void add_world(const std::string& name, WorldFactory make) { add(worlds(), name, std::move(make)); }

void add_choice(const std::string& name, ChoiceFactory make) {
  add(choices(), name, std::move(make));
}

void add_rule(const std::string& name, RuleFactory make) { add(rules(), name, std::move(make)); }

std::unique_ptr<World> make_world(Setup& setup) {
  return named(worlds(), setup.settings.get("world.kind", "coin"))(setup);
}

std::unique_ptr<Choice> make_choice(Setup& setup) {
  return named(choices(), setup.settings.get("choice.rule", "greedy"))(setup);
}

std::unique_ptr<Rule> make_rule(Setup& setup) {
  std::unique_ptr<Rule> rule = named(rules(), setup.settings.get("social.rule", "average"))(setup);
  if (rule->sends == Rule::Sends::mean) rule->channels = 1;
  if (rule->sends == Rule::Sends::evidence) rule->channels = 2;
  return rule;
}

}  // namespace credence
