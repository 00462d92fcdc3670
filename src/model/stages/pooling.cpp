#include "model/stages/pooling.hpp"

#include "model/assembly.hpp"
#include "model/families/family_kernels.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

// Agents who hear nobody keep every bit.
void absorb_sparing_the_deaf(const Agents& agents, const Pooling& pooling) {
  const double* hearing = pooling.hearing(agents);
  const Columns belief = agents.belief(), before = agents.scratch(hearing ? belief.count : 0);
  if (hearing) agents.copy(belief, before);
  pooling.rule->absorb(agents, Inbox(agents, pooling.messages, pooling.weighing));
  for (std::size_t c = 0; c < before.count; ++c) {
    agents.each([hearing, old = before[c], now = belief[c]](std::size_t i) {
      now[i] = math::select(hearing[i] == 0, old[i], now[i]);
    });
  }
}

std::vector<Field> weights_of(const Pooling& pooling) {
  if (pooling.pooled) return {*pooling.pooled};
  if (!pooling.weighing) return {};
  return {pooling.weighing->shares, pooling.weighing->totals};
}

Stage listening(const Pooling& pooling, const char* name, std::vector<Field> writes,
                std::function<void(const Agents&)> run) {
  return {.name = name,
          .reads = pooling.state + weights_of(pooling),
          .writes = std::move(writes),
          .hears = {pooling.messages},
          .by_arm = true,
          .order = pooling.rule->sequential ? Stage::Order::by_agent : Stage::Order::any,
          .run = std::move(run)};
}

Stage absorb(const Pooling& pooling) {
  return listening(pooling, "absorb", pooling.state,
                   [pooling](const Agents& agents) { absorb_sparing_the_deaf(agents, pooling); });
}

Stage pool_means(const Pooling& pooling, const MeanRule& rule, std::optional<Anchor> anchor) {
  std::vector<Field> writes = pooling.state;
  writes[0] = pooling.new_means;  // in place of the belief
  Stage stage = listening(pooling, "pool means", writes, [=, &rule](const Agents& agents) {
    double* means = agents[pooling.new_means][0];
    if (pooling.pooled) {
      agents.copy(agents[*pooling.pooled][0], means);
    } else {
      rule.pool(agents, Inbox(agents, pooling.messages, pooling.weighing), means);
    }
    if (anchor) anchor->pull(agents, means);
  });
  if (anchor) stage.reads.push_back(anchor->prior_means);
  return stage;
}

Stage adopt_means(const Pooling& pooling, bool anchored) {
  const Field belief = pooling.state[0];
  const auto run = [pooling, anchored](const Agents& agents) {
    const double* takers = anchored ? nullptr : pooling.hearing(agents);
    FamilyKernels::of(agents).adopt(agents, {agents[pooling.new_means][0], takers});
  };
  return {.name = "adopt means",
          .reads = std::vector{belief, pooling.new_means} + weights_of(pooling),
          .writes = {belief},
          .by_arm = true,
          .run = run};
}

}  // namespace

std::optional<Anchor> Anchor::read(Setup& setup) {
  if (setup.family->is_grid()) return {};
  const AgentValue anchor =
      Assembly::of(setup).lane_value("social.anchor", Range::probability(), 0);
  if (anchor.high == 0) return {};
  return Anchor{setup.parameter(anchor), setup.field({.name = "anchor's means", .by_arm = true})};
}

Stage Anchor::dropping(Field belief) const {
  const auto run = [field = prior_means](const Agents& agents) {
    agents.family().means(agents, agents[field][0]);
  };
  return {.name = "drop anchor",
          .reads = {belief},
          .writes = {prior_means},
          .by_arm = true,
          .run = run};
}

Stage Anchor::holding(Field belief) const {
  const auto run = [anchor = *this](const Agents& agents) {
    double* means = agents.scratch()[0];
    agents.family().means(agents, means);
    anchor.pull(agents, means);
    FamilyKernels::of(agents).adopt(agents, {means, agents[anchor.strength]});
  };
  return {.name = "anchor",
          .reads = {belief, prior_means},
          .writes = {belief},
          .by_arm = true,
          .run = run};
}

void Anchor::pull(const Agents& agents, double* means) const {
  agents.each([means, anchor = agents[strength], prior = agents[prior_means][0]](std::size_t i) {
    means[i] = anchor[i] * prior[i] + (1 - anchor[i]) * means[i];
  });
}

Pooling::Pooling(Setup& setup, const Rule& rule, std::vector<Field> state)
    : rule(&rule),
      state(std::move(state)),
      messages(setup.field({.name = "messages", .by_arm = true, .columns = rule.channels})),
      new_means(setup.field({.name = "new means", .by_arm = true})) {}

const double* Pooling::hearing(const Agents& agents) const {
  if (pooled) return agents[*pooled][1];
  if (rule->acts_alone || !(weighing || Storage::of(agents).has_deaf)) return nullptr;
  return Inbox(agents, messages, weighing).wiring().other_weights;
}

void write_message(const Rule& rule, const Agents& agents, Columns message) {
  if (rule.sends == Rule::Sends::own_message) return rule.send(agents, message);
  if (rule.sends == Rule::Sends::mean) return agents.family().means(agents, message[0]);
  agents.copy(agents.evidence().total, message[0]);
  agents.copy(agents.evidence().size, message[1]);
}

Stage Pooling::sending(Field evidence) const {
  Stage stage{.name = std::array{"send", "send means", "send evidence"}[std::size_t(rule->sends)],
              .reads = state + std::vector{evidence},
              .writes = {messages},
              .by_arm = true};
  if (rule->sends == Rule::Sends::own_message) stage.writes = stage.writes + state;
  stage.run = [rule = rule, field = messages](const Agents& agents) {
    write_message(*rule, agents, agents[field]);
  };
  return stage;
}

Stages Pooling::absorbing(const std::optional<Anchor>& anchor) const {
  const auto* of_means = dynamic_cast<const MeanRule*>(rule);
  if (of_means && !rule->sequential) {
    return {pool_means(*this, *of_means, anchor), adopt_means(*this, anchor.has_value())};
  }
  Stages stages{absorb(*this)};
  if (anchor) stages.push_back(anchor->holding(state[0]));
  return stages;
}

}  // namespace credence
