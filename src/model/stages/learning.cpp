#include "model/stages/learning.hpp"

#include <credence/family.hpp>

#include "model/assembly.hpp"
#include "model/storage.hpp"

namespace credence {

Observation::Observation(Setup& setup)
    : evidence(setup.field({.name = "evidence", .columns = 0})),
      kept(setup.field({.name = "observation", .columns = columns, .start = {0, -1, 0}})) {
  const auto declare = [&](const char* name, const char* meaning, Column column, double none) {
    const auto copy = [field = kept, column](const Agents& agents, Columns out) {
      agents.copy(agents[field][column], out[0]);
    };
    Assembly::of(setup).registry.variables.push_back(
        {name, meaning, false, false, {kept}, none, copy});
  };
  declare("observed", "this step's observation", observed, 0);
  if (!setup.world->is_bandit()) return;
  declare("choice", "arm chosen, or -1 for the known option or none", arm, -1);
}

Stage observing(const World& world, const Observation& observation, const std::vector<Field>& state,
                const std::vector<Field>& own_fields) {
  return {.name = "observe",
          .reads = state + own_fields,
          .writes = std::vector{observation.evidence} + own_fields,
          .keeps_scratch = true,
          .run = [&world](const Agents& agents) {
            world.observe(agents, Storage::of(agents).evidence);
          }};
}

Stage keeping(const World& world, const Observation& observation) {
  const bool as_mean = world.likelihood.kind == Likelihood::Kind::normal;
  const auto run = [as_mean, field = observation.kept, arms = world.arms()](const Agents& agents) {
    const Columns kept = agents[field];
    double *observed = kept[Observation::observed], *arm = kept[Observation::arm],
           *size = kept[Observation::size];
    agents.each([=](std::size_t i) {
      observed[i] = size[i] = 0;
      arm[i] = -1;
    });
    for (std::size_t a = 0; a < arms; ++a) {
      agents.each([=, seen = agents.arm(a).evidence(), number = double(a)](std::size_t i) {
        observed[i] += seen.total[i];
        size[i] += seen.size[i];
        arm[i] = math::select(seen.size[i] != 0, number, arm[i]);
      });
    }
    if (!as_mean) return;
    agents.each(
        [=](std::size_t i) { observed[i] = math::only_if(size[i] != 0, observed[i] / size[i]); });
  };
  return {.name = "keep the observation",
          .reads = {observation.evidence},
          .writes = {observation.kept},
          .run = run};
}

Stage learning(Field belief, const Observation& observation) {
  return {.name = "learn",
          .reads = {belief, observation.evidence},
          .writes = {belief},
          .by_arm = true,
          .run = [](const Agents& agents) { agents.family().learn(agents, agents.evidence()); }};
}

}  // namespace credence
