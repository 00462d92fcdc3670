#include "model/stages/link_failure.hpp"

#include <algorithm>

#include "model/formulas/link_columns.hpp"
#include "model/link_loops.hpp"
#include "model/model.hpp"
#include "model/promises.hpp"
#include "model/stages/outage.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

// Under a rule without messages, only choices and formulas can.
bool anyone_listens(const Settings& settings, const Model& model) {
  const Choice* choice = model.choice.get();
  const bool choices_do = choice && (choice->hears_sources || promised<Wilful>(*choice));
  return model.rule->channels > 0 || choices_do || !settings.under("memory.").empty() ||
         !settings.under("measures.").empty();
}

// Writes the columns of `Pooling::pooled`.
void average_what_is_up(const Agents& agents, const Inbox& inbox, Parameter chance,
                        Columns pooled) {
  const double* own = inbox.own()[0];
  double *means = pooled[0], *counts = pooled[1];
  over_links(inbox, agents.size(),
             UpSum{own - inbox.wiring().first_own, Storage::of(agents).link_fates(agents, chance),
                   LinkFailure::bit_of(agents.step()), means, counts});
  // An agent with a self-weight of 1 hears nobody.
  agents.each([=, listens = inbox.wiring().other_weights](std::size_t i) {
    means[i] = math::select(listens[i] > 0, means[i] / counts[i], own[i]);
    counts[i] = math::only_if(listens[i] > 0, counts[i] - 1);
  });
}

}  // namespace

std::optional<LinkFailure> LinkFailure::read(Assembly& setup, Model& model) {
  if (!anyone_listens(setup.settings, model)) return {};
  const double stated = setup.settings.get("links.failure", 0.0).number(Range::probability());
  setup.may_differ_by_lane("links.failure");
  if (stated == 0) return {};
  const Parameter chance = setup.parameter(AgentValue::constant(stated));
  const Outage outage(setup, model.self_weight, *model.pooling, "fail links");
  const auto run = [outage, chance, unheard = model.belief](const Agents& agents) {
    const std::uint64_t* fates = Storage::of(agents).link_fates(agents, chance);
    outage.keep(agents, unheard,
                [fates, now = bit_of(agents.step())](std::size_t, const Message& message) {
                  return (fates[message.link] & now) != 0;
                });
  };
  return LinkFailure{chance, outage.stage({}, {}, run)};
}

Stages LinkFailure::pool_if_plain(Assembly& setup, Model& model) const {
  Pooling& pooling = *model.pooling;
  const auto* averaging = promised<AveragesMeans>(*model.rule);
  const bool only_failure_weighs =
      stage.reads.empty() && fields_of(pooling.weighing) == stage.writes;
  const bool weighs_equally = model.self_weight.default_or_one && !setup.reader.roster().weighted;
  if (!averaging || averaging->confidence || !only_failure_weighs || !weighs_equally) return {};
  const Field pooled = setup.field({.name = "mean of the links up", .by_arm = true, .columns = 2});
  pooling.pooled = pooled;
  const auto run = [pooled, chance = chance, means = pooling.messages](const Agents& agents) {
    average_what_is_up(agents, Inbox(agents, means), chance, agents[pooled]);
  };
  return {{.name = "average what is up",
           .writes = {pooled},
           .hears = {pooling.messages},
           .by_arm = true,
           .run = run}};
}

void LinkFailure::insert_into(Stages& step) const {
  const auto first_reader = std::ranges::find_if(step, [&](const Stage& other) {
    return std::ranges::count(other.reads, stage.writes[0]) > 0;
  });
  Stage placed = stage;
  if (first_reader != step.end()) placed.hears = first_reader->hears;
  step.insert(first_reader, placed);
}

}  // namespace credence
