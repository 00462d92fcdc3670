#include "model/formulas/trusted_mean.hpp"

#include "model/formulas/calculation.hpp"
#include "model/formulas/link_columns.hpp"
#include "model/link_loops.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

// Fails the replicates in which a trust is out of range.
void check_trust(const Agents& agents, const Formula& trust, const Inbox& inbox, double* by_link) {
  const Columns room = agents.scratch(3);
  over_links(inbox, agents.size(),
             TrustWeights{by_link, trust.range.high, false, by_link, room[0], room[1], room[2]});
  trust.check(agents, room[2]);
}

}  // namespace

Stage pooling_by_trust(Moment& moment, const Formula& trust, Field means, bool weighs_equally,
                       const std::optional<Weighing>& before, Field pooled) {
  const auto calculation = std::make_shared<Calculation>(moment, std::vector<formula::Value>(),
                                                         std::vector{trust.value}, before);
  const Field room = moment.room(Scope::link, 1);
  const auto run = [=](const Agents& agents) {
    const Inbox inbox(agents, means, before);
    double* by_link = agents[room][0];
    const Columns results = agents[pooled];
    formula::Pool sums{
        .weight = trust_scale, .own = inbox.own()[0], .means = results[0], .gaps = results[1]};
    const bool all_are_heard =
        inbox.wiring().side_by_side && !before && !Storage::of(agents).has_deaf;
    if (!weighs_equally || !all_are_heard) {
      over_links(inbox, agents.size(), LinkWeights{weighs_equally, sums.weights = by_link});
    }
    if (calculation->pool(agents, means, sums, trust.range.high)) return;
    calculation->run(agents, by_link);
    check_trust(agents, trust, inbox, by_link);
  };
  Stage stage = calculation->stage("pool by trust", {pooled, room}, run);
  stage.reads = stage.reads + fields_of(before);
  stage.hears.push_back(means);
  return stage;
}

}  // namespace credence
