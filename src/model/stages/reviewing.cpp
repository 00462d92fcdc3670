#include "model/stages/reviewing.hpp"

#include "model/families/grid.hpp"
#include "model/promises.hpp"

namespace credence {
namespace {

Stages swaying_stages(Setup& setup, const Model& model, const Polarizing& rule) {
  const Field told = setup.field({.name = "means and speakers", .columns = 2});
  const auto tell = [&model, told](const Agents& agents) {
    model.truth->means(agents, agents[told][0]);
    agents.each([roles = agents[model.roles][0], speaks = agents[told][1]](std::size_t i) {
      speaks[i] = roles[i] == Model::speaks ? 1 : 0;
    });
  };
  const auto count = [&model, &rule, told](const Agents& agents) {
    double* swayed = agents[model.swayed][0];
    agents.fill(swayed, 0);
    rule.count_swaying(agents, Inbox(agents, told), swayed);
    agents.each([swayed, roles = agents[model.roles][0]](std::size_t i) {
      swayed[i] = math::only_if(roles[i] == Model::listens, swayed[i]);
    });
  };
  return {{.name = "tell",
           .reads = {model.belief, model.truth->field(), model.roles},
           .writes = {told},
           .run = tell},
          {.name = "count",
           .reads = {model.roles},
           .writes = {model.swayed},
           .hears = {told},
           .run = count}};
}

}  // namespace

void add_review(Setup& setup, Model& model) {
  const std::vector<Field> state{model.belief, model.truth->field()};
  model.means = setup.field({.name = "means"});
  model.standings = setup.field({.name = "standings"});
  model.roles = setup.field({.name = "roles"});
  model.swayed = setup.field({.name = "swayed"});
  const auto take_means = [&model](const Agents& agents) {
    model.truth->means(agents, agents[model.means][0]);
  };
  model.review.push_back(
      {.name = "take means", .reads = state, .writes = {model.means}, .run = take_means});
  if (model.judge->by() == Judge::By::nobody) return;
  const auto judge = [&model](const Agents& agents) {
    model.judge->assess(agents, agents[model.standings][0]);
  };
  model.review.push_back(
      {.name = "judge", .reads = state, .writes = {model.standings}, .run = judge});
  if (!model.judge->asks_who_is_cut_off()) return;
  model.swaying = swaying_stages(setup, model, *promised<Polarizing>(*model.rule));
}

void add_belief_variables(Model& model) {
  const auto declare = [&](std::string name, std::string meaning, bool by_hypothesis, auto write) {
    model.registry.variables.push_back(
        {std::move(name), std::move(meaning), true, by_hypothesis, {model.belief}, {}, write});
  };
  const auto true_belief = [scaling = promised<Scaling>(*model.rule)](const Agents& agents) {
    return scaling ? scaling->true_belief(agents) : agents.belief();
  };
  declare("mean", "belief mean", false,
          [](const Agents& agents, Columns out) { agents.family().means(agents, out[0]); });
  declare("sd", "belief standard deviation", false, [=](const Agents& agents, Columns out) {
    agents.family().variances(agents, true_belief(agents), out[0]);
    agents.each([sd = out[0]](std::size_t i) { sd[i] = std::sqrt(sd[i]); });
  });
  const std::vector<std::string>& columns = model.family->column_names;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    declare(
        columns[c], "belief parameter " + columns[c], false,
        [=](const Agents& agents, Columns out) { agents.copy(true_belief(agents)[c], out[0]); });
  }
  if (const auto* grid = dynamic_cast<const Grid*>(model.family.get())) {
    declare("credence", "credence in the hypothesis", true,
            [grid](const Agents& agents, Columns out) { grid->credences(agents, out); });
  }
}

}  // namespace credence
