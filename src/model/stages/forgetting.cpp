#include "model/stages/forgetting.hpp"

namespace credence {

std::optional<Forgetting> Forgetting::read(Assembly& setup) {
  const AgentValue share = setup.lane_value("belief.forget", Range::probability(), 0);
  if (share.high == 0) return {};
  return Forgetting{
      setup.parameter(share),
      setup.field({.name = "the priors", .by_arm = true, .columns = setup.family->flat.size()})};
}

Stage Forgetting::noting_priors(Field belief) const {
  const auto run = [field = priors](const Agents& agents) {
    agents.copy(agents.belief(), agents[field]);
  };
  return {
      .name = "note the priors", .reads = {belief}, .writes = {priors}, .by_arm = true, .run = run};
}

Stage Forgetting::stage(Field belief) const {
  const auto run = [*this](const Agents& agents) {
    FamilyKernels::of(agents).forget(agents, of(agents));
  };
  return {
      .name = "forget", .reads = {belief, priors}, .writes = {belief}, .by_arm = true, .run = run};
}

}  // namespace credence
