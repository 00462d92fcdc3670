#include "model/formulas/voice.hpp"

#include "model/formulas/link_columns.hpp"

namespace credence {
namespace {

// Writes the shares. The totals become the own message's product, and the sum of the others'.
template <class Weight>
void multiply_by_trust(const Agents& agents, const Formula& formula, const double* trust,
                       const Inbox& links, const Weighing& after, Weight weight_of) {
  const Columns totals = agents[after.totals];
  double *shares = agents[after.shares][0], *wrong = agents.scratch()[0];
  agents.each([=](std::size_t i) { totals[0][i] = totals[1][i] = wrong[i] = 0; });
  const double limit = formula.range.high;
  links.fold<3>({totals[0], totals[1], wrong},
                [=](std::size_t, const Message& message, auto& sums) {
                  const double given = math::only_if(message.heard, trust[message.link]);
                  const double product = weight_of(message) * given;
                  shares[message.link] = product;
                  sums[0] += math::only_if(message.own, product);
                  sums[1] += math::only_if(!message.own, product);
                  sums[2] = math::select(math::clamp(given, 0, limit) == given, sums[2], given);
                });
  formula.check(agents, wrong);
}

}  // namespace

Stage weighing_by_network(const Weighing& weighing) {
  const auto run = [weighing](const Agents& agents) {
    const Inbox links = links_of(agents);
    double* shares = agents[weighing.shares][0];
    for (std::size_t i = 0; i < agents.size(); ++i) {
      links.of(i, [=](const Message& message) { shares[message.link] = message.weight; });
    }
    agents.copy(links.wiring().own_weights, agents[weighing.totals][0]);
    agents.fill(agents[weighing.totals][1], 1);
  };
  return {
      .name = "weigh by the network", .writes = fields_of(weighing), .by_arm = true, .run = run};
}

void weigh_by_trust(const Agents& agents, const Formula& formula, const double* trust,
                    const std::optional<Weighing>& before, const Weighing& after) {
  // The factor cancels. It keeps 1 / total finite even if every trust is nearly 0.
  multiply_by_trust(agents, formula, trust, links_of(agents, before), after,
                    [](const Message& message) { return message.weight * 0x1p300; });
  agents.each([totals = agents[after.totals]](std::size_t i) {
    const double own = totals[0][i], others = totals[1][i], scale = 1 / (own + others);
    totals[0][i] = math::select(others > 0, own * scale, 1);
    totals[1][i] = math::only_if(others > 0, scale);
  });
}

void count_by_trust(const Agents& agents, const Formula& formula, const double* trust,
                    const std::optional<Weighing>& before, const Weighing& after) {
  multiply_by_trust(agents, formula, trust, links_of(agents, before), after,
                    [](const Message&) { return 1.0; });
  agents.fill(agents[after.totals][1], 1);
}

}  // namespace credence
