#include "model/stages/forgetting.hpp"

#include "model/promises.hpp"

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

Stages Forgetting::stages(const Pooling& pooling) const {
  const Field belief = pooling.state[0];
  const auto forget = [*this](const Agents& agents) {
    FamilyKernels::of(agents).forget(agents, of(agents));
  };
  Stages stages{{.name = "forget",
                 .reads = {belief, priors},
                 .writes = {belief},
                 .by_arm = true,
                 .run = forget}};
  if (const Scaling* rule = promised<Scaling>(*pooling.rule)) {
    const auto scale = [rule, forgotten = share](const Agents& agents) {
      rule->scale_back_up(agents, agents[forgotten]);
    };
    stages.push_back({.name = "scale back up",
                      .reads = pooling.state,
                      .writes = pooling.state,
                      .by_arm = true,
                      .run = scale});
  }
  return stages;
}

}  // namespace credence
