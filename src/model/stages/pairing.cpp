#include "model/stages/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/formulas/link_columns.hpp"
#include "model/mixed_rules.hpp"
#include "model/model.hpp"
#include "model/promises.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

void refuse_unless_pooled_in_pairs(const Setting& schedule, Assembly& setup, const Model& model) {
  const std::string rule = promised<Mix>(*model.rule)
                               ? "of some agents"
                               : setup.settings.get("social.rule", "average").toml();
  const auto refuse = [&](const std::string& problem, const char* instead) {
    schedule.fail(fmt::format(R"(is "pairs", but {}; {})", problem, instead));
  };
  if (model.rule->pools_evidence) {
    refuse("the rule " + rule + " shares observations, which each meeting would count again",
           R"(write "together", with links.failure if agents are to hear only some sources, or )"
           R"(use a rule that pools beliefs, such as "average" or "geometric")");
  }
  const auto is_of_links = [&](Field field) { return setup.registry[field].scope == Scope::link; };
  if (model.rule->sequential || std::ranges::any_of(model.pooling->state, is_of_links)) {
    refuse("the rule " + rule + " has an order of its own, or keeps state on links",
           R"(write "together")");
  }
  if (model.self_weight.from_loops) {
    refuse(R"(social.self_weight is "network", which weighs an agent against all its sources)",
           "give a number, or leave it out for 1/2");
  }
}

AgentValue half_unless_stated(const AgentValue& stated) {
  const auto at = [stated](const AgentId& agent) {
    const double value = stated.of(agent);
    return std::isnan(value) ? 0.5 : value;
  };
  return stated.is_constant() ? AgentValue::constant(at({})) : AgentValue{at, 0, 1};
}

// A user's `send` may look at the step's observation, which otherwise lasts only for its pass.
std::pair<Stage, Stage> keeping_and_recalling_evidence(Setup& setup, Field evidence) {
  const Field kept = setup.field({.name = "evidence for meetings", .by_arm = true, .columns = 2});
  const auto keep = [kept](const Agents& agents) {
    agents.copy(agents.evidence().total, agents[kept][0]);
    agents.copy(agents.evidence().size, agents[kept][1]);
  };
  const auto recall = [kept](const Agents& agents) {
    Storage::of(agents).evidence[agents.arm()] = {agents[kept][0], agents[kept][1]};
  };
  return {
      {.name = "keep evidence", .reads = {evidence}, .writes = {kept}, .by_arm = true, .run = keep},
      {.name = "recall evidence", .reads = {kept}, .by_arm = true, .run = recall}};
}

// The two agents hear each other within the pass, so nothing is published.
Stages in_pairs(Stages stages, const std::optional<Weighing>& links) {
  for (Stage& stage : stages) {
    stage.name += " in pairs";
    stage.order = Stage::Order::in_pairs;
    stage.reads = stage.reads + std::exchange(stage.hears, {});
  }
  stages.front().reads = stages.front().reads + fields_of(links);
  return stages;
}

Stages carrying_means(const Model& model) {
  const Pooling& pooling = *model.pooling;
  const Field means = pooling.messages;
  Stages stages =
      Stages{pooling.sending(model.observation->evidence)} + model.formulas.listening +
      in_pairs({{.name = "average", .reads = {means}, .writes = {means}}}, pooling.weighing);
  if (const std::optional<Anchor> anchor = model.anchor) {
    stages.push_back(
        {.name = "anchor means",
         .reads = {means, anchor->prior_means},
         .writes = {means},
         .by_arm = true,
         .run = [=](const Agents& agents) { anchor->pull(agents, agents[means][0]); }});
  }
  return stages + Stages{pooling.absorbing(model.anchor).back()};
}

Stages following_the_rule(Setup& setup, const Model& model) {
  Pooling of_two = *model.pooling;
  of_two.weighing = model.formulas.weighing_in_meetings;
  const Field evidence = model.observation->evidence;
  Stages before = model.formulas.listening;
  Stages meeting = Stages{of_two.sending(evidence)} + model.formulas.meeting + of_two.absorbing({});
  std::erase(meeting.front().reads, evidence);
  if (model.rule->sends != Rule::Sends::mean && !promised<Steady>(*model.rule)) {
    const auto [keep, recall] = keeping_and_recalling_evidence(setup, evidence);
    before.insert(before.begin(), keep);
    meeting.insert(meeting.begin(), recall);
  }
  Stages stages = before + in_pairs(meeting, model.pooling->weighing);
  if (model.anchor) stages.push_back(model.anchor->holding(model.belief));
  return stages;
}

}  // namespace

std::optional<Pairing> Pairing::read(Assembly& setup, Model& model) {
  if (model.rule->channels == 0) return {};
  const Setting& schedule = setup.settings.get("social.schedule", "together");
  if (schedule.choice({"together", "pairs"}) == "together") return {};
  refuse_unless_pooled_in_pairs(schedule, setup, model);
  return Pairing{setup.parameter(half_unless_stated(model.self_weight.value))};
}

Stages Pairing::stages(Setup& setup, Model& model) {
  carries_means = promised<AveragesMeans>(*model.rule) && model.formulas.meeting.empty();
  if (!carries_means) return following_the_rule(setup, model);
  model.pooling->new_means = model.pooling->messages;
  return carrying_means(model);
}

}  // namespace credence
