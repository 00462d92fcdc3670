#include "model/stages/link_failure.hpp"

#include <algorithm>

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

void LinkFailure::insert_into(Stages& step) const {
  const auto first_reader = std::ranges::find_if(step, [&](const Stage& other) {
    return std::ranges::count(other.reads, stage.writes[0]) > 0;
  });
  Stage placed = stage;
  if (first_reader != step.end()) placed.hears = first_reader->hears;
  step.insert(first_reader, placed);
}

}  // namespace credence
