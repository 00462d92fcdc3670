#include "model/formulas/dropping.hpp"

#include <cfloat>

#include "model/formulas/calculation.hpp"
#include "model/formulas/link_columns.hpp"
#include "model/model.hpp"

namespace credence {
namespace {

// For each agent, 0 if it drops nothing, and NaN if some value is.
double* add_up_drops(const Agents& agents, const Inbox& links, const double* values) {
  double* totals = agents.zeros();
  links.fold<1>({totals}, [=](std::size_t, const Message& message, auto& total) {
    const double value = math::only_if(!message.own, std::abs(values[message.link]));
    total[0] += math::only_if(message.heard, value);
  });
  return totals;
}

void mark_drops(const Agents& agents, const Rewiring& rewiring, const Inbox& links,
                const double* values, const double* totals) {
  double *dropped = agents[rewiring.dropped][0], *dropping = agents[rewiring.dropping][0];
  if (!vectorize_any(agents.size(), [=](std::size_t i) { return totals[i] > 0; })) return;
  for (std::size_t i = 0; i < agents.size(); ++i) {
    if (!(totals[i] > 0)) continue;
    dropping[i] = 1;
    links.of(i, [=](const Message& message) {
      if (!message.own && values[message.link] != 0) dropped[message.link] = 1;
    });
  }
}

// Until now a new link remembers NaN, which no other can.
void fill_in_new_links(const Agents& agents, const Formula& formula, const double* starts,
                       double* memory) {
  double* wrong = agents.zeros();
  links_of(agents).fold<1>({wrong}, [=](std::size_t, const Message& message, auto& found) {
    const double old = memory[message.link];
    const double now = math::select(std::isnan(old), starts[message.link], old);
    memory[message.link] = now;
    found[0] = math::select(std::abs(math::only_if(message.heard, now)) <= DBL_MAX, found[0], now);
  });
  formula.check(agents, wrong);
}

}  // namespace

Stage dropping_links(Moment& moment, const Model& model, const std::optional<Weighing>& up,
                     const std::optional<Weighing>& heard) {
  const Rewiring& rewiring = model.rewiring.value();
  const Formula formula = moment.read("links.drop", formula::Level::link, {}, "0").value();
  const Field values = moment.room(Scope::link, 1);
  const auto calculation = std::make_shared<Calculation>(moment, std::vector<formula::Value>(),
                                                         std::vector{formula.value}, heard);
  const auto run = [=, &model, &rewiring](const Agents& agents) {
    calculation->run(agents, agents[values][0]);
    const Inbox links = links_of(agents, up);
    double* totals = add_up_drops(agents, links, agents[values][0]);
    if (model.choice) {
      agents.each([=, chosen = agents[model.choices][0], arm = double(agents.arm())](
                      std::size_t i) { totals[i] = math::only_if(chosen[i] == arm, totals[i]); });
    }
    formula.check(agents, totals);
    mark_drops(agents, rewiring, links, agents[values][0], totals);
  };
  Stage stage =
      calculation->stage("links.drop", {values, rewiring.dropped, rewiring.dropping}, run);
  stage.reads = stage.reads + fields_of(up);
  if (model.choice) stage.reads.push_back(model.choices);
  return stage;
}

Stages renewing_memories(Moment& moment, const std::vector<NamedMemory>& memories) {
  Stages stages;
  for (const NamedMemory& memory : memories) {
    if (memory.level != formula::Level::link) continue;
    const Field field = memory.field, starts = moment.room(Scope::link, 1);
    moment.setup.registry.fields[field.index].start = {std::nan("")};
    const Setting& setting = moment.setup.settings.get("memory." + memory.name + ".start", "0");
    const Formula formula = moment.read_one(setting, memory.level, {-DBL_MAX, DBL_MAX});
    const auto calculation = std::make_shared<Calculation>(moment, std::vector<formula::Value>(),
                                                           std::vector{formula.value});
    stages.push_back(
        calculation->stage("renew " + memory.name, {field, starts}, [=](const Agents& agents) {
          calculation->run(agents, agents[starts][0]);
          fill_in_new_links(agents, formula, agents[starts][0], agents[field][0]);
        }));
  }
  return stages;
}

}  // namespace credence
