#include "study/phase.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/scan.hpp"
#include "core/text.hpp"
#include "model/promises.hpp"

namespace credence {
namespace {

bool any_sets(std::span<const Event> events, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(events, [&](const Event& event) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return event.change_to(key); });
  });
}

// No other rule can go on from a belief that is scaled down. The exponents carry over to tell.
void fail_scaled_beliefs(const Model& before, Model& after) {
  const auto* scaling = promised<Scaling>(*before.rule);
  if (!scaling || promised<Scaling>(*after.rule)) return;
  FieldSpec spec = before.registry[scaling->exponent()];
  const Field exponent = after.registry.add(std::move(spec));
  const auto run = [exponent](const Agents& agents) {
    for (std::size_t i = 0; i < agents.size(); ++i) {
      if (agents[exponent][0][i] == 0) continue;
      agents.fail(i,
                  R"(is too certain for any rule but "multiplicative"; change the rule earlier,)");
    }
  };
  after.step.push_back(
      {.name = "check the scale", .reads = {exponent}, .by_arm = true, .run = run});
}

}  // namespace

void check_groups_of(const Event& event, const Groups& groups) {
  for (const Setting& change : event.changes) {
    const std::string key = event.key_of(change);
    std::string_view rest = key;
    if (!take(rest, "groups.")) continue;
    const std::string name(rest.substr(0, rest.find('.')));
    if (std::ranges::count(groups.names(), name) > 0) continue;
    if (std::ranges::count(groups.view_names(), name) > 0) {
      change.fail(fmt::format(
          "names a group that overrides nothing, and so may overlap others; set exclusive = true "
          "under [groups.{}]",
          name));
    }
    if (name == "rest") change.fail("names the agents in no group; set the key itself for them");
    const std::string close = nearest(name, groups.names());
    change.fail(close.empty() ? fmt::format("names no group; [groups.{}] must select one", name)
                              : fmt::format("names no group; did you mean {}?", close));
  }
}

void refuse_networks_beside_contacts(std::span<const Event> events, const Settings& settings) {
  for (const Event& event : events) {
    const Setting* change = event.change_to("network.");
    if (!change || !settings.peek("network.time")) continue;
    change->fail(
        "cannot be set in a run with network.time, whose record says which links each step has; "
        "put the change into the record");
  }
}

void check_same_agents(Settings& settings, const NetworkSource& source,
                       const NetworkSource& first) {
  if (source.identity() == first.identity()) return;
  const Setting& given = *settings.one_of({"network.kind", "network.file"});
  const bool is_file = given.key == "network.file";
  const char* advice = is_file ? "; to keep agents who have no edge, list all in agents.file" : "";
  if (source.agents() != first.agents()) {
    given.fail(fmt::format("gives {}, and the first network has {}. The agents cannot change{}",
                           counted(source.agents(), "agent"), first.agents(), advice));
  }
  // A generated network takes the agents in their order.
  for (Agent agent = 0; is_file && agent < source.agents(); ++agent) {
    const std::string name = source.names().text(agent);
    if (name == first.names().text(agent)) continue;
    given.fail(fmt::format(
        "has the agent '{}' where the first network has '{}'. The agents cannot change{}", name,
        first.names().text(agent), advice));
  }
}

void join_models(const Model& before, Model& after, std::span<const Event> events,
                 Settings& settings) {
  if (after.world->arms() != before.world->arms()) {
    const Setting* arms = settings.peek("world.arms");
    (arms ? *arms : settings.get("world.kind"))
        .fail(fmt::format("must keep its {}", counted(before.world->arms(), "arm")));
  }
  if (after.world->likelihood.kind != before.world->likelihood.kind) {
    const Setting* sd = settings.peek("world.sd");
    (sd ? *sd : settings.get("world.kind"))
        .fail("would change the kind of evidence, which is the same in all steps");
  }
  fail_scaled_beliefs(before, after);
  // What an event states holds as stated, wherever the truth or the links had moved to.
  if (any_sets(events, {"world.bias", "world.rate", "world.mean", "world.arms", "world.states"})) {
    after.begins_anew = after.truth->path;
  }
  if (after.rewiring && any_sets(events, {"network."})) {
    after.begins_anew.push_back(after.rewiring->sources);
    if (after.rewiring->weights) after.begins_anew.push_back(*after.rewiring->weights);
  }
  for (const Field field : after.begins_anew) after.shape += "new " + after.registry[field].name;
}

void save_for_later(std::deque<Phase>& phases) {
  for (std::size_t p = phases.size() - 1; p > 0; --p) {
    const Registry& later = phases[p].model.registry;
    for (FieldSpec& field : phases[p - 1].model.registry.fields) {
      const std::optional<Field> namesake = later.field(field.name);
      field.saved |= namesake && later[*namesake].saved;
    }
  }
}

}  // namespace credence
