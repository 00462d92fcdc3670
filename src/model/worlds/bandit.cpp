#include "model/worlds/bandit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/worlds/worlds.hpp"

namespace credence {
namespace {

constexpr std::size_t most_arms = 1000;

std::vector<double> read_arms(const Setting& setting) {
  std::vector<double> arms = setting.numbers(Range::probability());
  if (arms.empty() || arms.size() > most_arms) {
    setting.fail(fmt::format("must list from 1 to {} biases", most_arms));
  }
  return arms;
}

// By arm. A group may be shown other coins.
std::vector<AgentValue> shown_biases(Assembly& setup) {
  const std::vector<double> biases = read_arms(setup.settings.get("world.arms"));
  std::vector<std::vector<AgentValue>> by_arm(biases.size());
  for (std::size_t group = 0; group < setup.reader.groups(); ++group) {
    const Setting* own = setup.reader.override_of(group, "world.arms");
    const std::vector<double> shown = own ? read_arms(*own) : biases;
    if (shown.size() != biases.size()) own->fail("must have as many arms as world.arms");
    if (shown != biases && !setup.reader.is_empty(group)) setup.deception = "world.arms";
    for (std::size_t a = 0; a < shown.size(); ++a) {
      by_arm[a].push_back(AgentValue::constant(shown[a]));
    }
  }
  std::vector<AgentValue> values;
  std::ranges::transform(by_arm, std::back_inserter(values), by_group);
  return values;
}

}  // namespace

Bandit::Bandit(Assembly& setup)
    : choices_(setup.choices()), sampler_(setup, false, read_flips(setup), shown_biases(setup)) {
  payoffs = read_arms(setup.settings.get("world.arms"));
  size = sampler_.size();
  if (const Setting* given = setup.settings.find("world.known")) {
    known = given->number(Range::probability());
  }
  setup.may_differ_by_lane("world.arms");
  setup.may_differ_by_lane("world.known");
}

void Bandit::observe(const Agents& agents, std::span<Evidence> by_arm) const {
  const double *chosen = agents[choices_][0], *flips = agents[size];
  const double* heads = sampler_.draw(agents, chosen);
  for (std::size_t a = 0; a < by_arm.size(); ++a) {
    const Columns seen = agents.scratch(2);
    agents.each([=, arm = double(a)](std::size_t i) {
      seen[0][i] = math::only_if(chosen[i] == arm, heads[i]);
      seen[1][i] = math::only_if(chosen[i] == arm, flips[i]);
    });
    by_arm[a] = {seen[0], seen[1]};
  }
}

}  // namespace credence
