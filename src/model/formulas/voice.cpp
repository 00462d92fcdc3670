#include "model/formulas/voice.hpp"

#include "model/formulas/link_columns.hpp"
#include "model/link_loops.hpp"

namespace credence {

Stage weighing_by_network(const std::optional<Weighing>& left, const Weighing& weighing) {
  const auto run = [=](const Agents& agents) {
    const Inbox links = links_of(agents, left);
    double* shares = agents[weighing.shares][0];
    for (std::size_t i = 0; i < agents.size(); ++i) {
      links.of(i, [=](const Message& message) { shares[message.link] = message.weight; });
    }
    agents.copy(links.wiring().own_weights, agents[weighing.totals][0]);
    agents.fill(agents[weighing.totals][1], 1);
  };
  return {.name = "weigh by the network",
          .reads = fields_of(left),
          .writes = fields_of(weighing),
          .by_arm = true,
          .run = run};
}

Stage trusting(const Formula& formula, Field trust, bool rescales,
               const std::optional<Weighing>& before, const Weighing& after) {
  const auto run = [=](const Agents& agents) {
    const Columns totals = agents[after.totals];
    double* flaws = agents.scratch()[0];
    over_links(links_of(agents, before), agents.size(),
               TrustWeights{agents[trust][0], formula.range.high, rescales, agents[after.shares][0],
                            totals[0], totals[1], flaws});
    formula.check(agents, flaws);
  };
  return {.name = rescales ? "weigh by trust" : "count by trust",
          .reads = fields_of(before) + std::vector{trust},
          .writes = fields_of(after),
          .by_arm = true,
          .run = run};
}

}  // namespace credence
