#include "model/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/catalogue.hpp"
#include "model/families/conjugate_family.hpp"
#include "model/families/grid.hpp"
#include "model/promises.hpp"
#include "model/stages/best_choices.hpp"
#include "model/stages/conformity.hpp"
#include "model/stages/plain_mixture.hpp"
#include "model/stages/reviewing.hpp"

namespace credence {
namespace {

std::unique_ptr<FamilyKernels> make_family(Assembly& setup) {
  const std::string conjugate = setup.world->likelihood.conjugate();
  const Setting& family = setup.settings.get("belief.family", conjugate);
  if (family.choice({conjugate, "grid"}) == "grid") return std::make_unique<Grid>(setup);
  return make_conjugate_family(setup);
}

AgentValue counted_agents(const Groups& groups) {
  if (std::ranges::count(groups.counted(), false) == 0) return AgentValue::constant(1);
  std::vector<AgentValue> values;
  for (const bool counts : groups.counted()) values.push_back(AgentValue::constant(counts ? 1 : 0));
  return by_group(values);
}

void append(Stages& stages, const Stages& more) {
  stages.insert(stages.end(), more.begin(), more.end());
}

/// Makes the parts of a model in the order in which they need each other, and then lists its
/// stages.
class Builder {
 public:
  Builder(Assembly& setup, Model& model) : setup_(setup), model_(model) {}

  void make_parts() {
    make_world_and_beliefs();
    if (model_.world->is_bandit()) make_choice_rule();
    make_exchange();
    make_verdicts();
  }

  void list_start() {
    const std::vector<Field>& state = model_.pooling->state;
    const auto set_priors = [](const Agents& agents) { agents.family().start(agents); };
    const auto start_rule = [rule = model_.rule.get()](const Agents& agents) {
      rule->start(agents);
    };
    model_.start = {
        {.name = "set priors", .writes = {model_.belief}, .by_arm = true, .run = set_priors},
        {.name = "start the rule",
         .reads = state,
         .writes = state,
         .by_arm = true,
         .run = start_rule}};
    model_.start_memories = Stages{model_.start.back()} + model_.formulas.first_memories;
    if (model_.anchor) model_.start.push_back(model_.anchor->dropping(model_.belief));
    if (model_.forgetting) model_.start.push_back(model_.forgetting->noting_priors(model_.belief));
    if (model_.presence) append(model_.start, model_.presence->weighing_links());
    append(model_.start, model_.formulas.start);
  }

  void list_step() {
    Stages& step = model_.step;
    const Observation& observation = *model_.observation;
    append(step, model_.truth->moving + model_.truth->finding);
    if (model_.presence && model_.links_change()) append(step, model_.presence->weighing_links());
    append(step, model_.stop->opening_stages());
    if (model_.forgetting) append(step, model_.forgetting->stages(*model_.pooling));
    std::vector<Field> in_sight = model_.truth->path;
    if (!promised<Passive>(*model_.world)) in_sight.push_back(model_.belief);
    if (model_.choice) {
      append(step, model_.formulas.choosing + choosing() + counting_choices_);
      in_sight.push_back(model_.choices);
    }
    step.push_back(observing(*model_.world, observation, in_sight, world_fields_));
    if (model_.presence) step.push_back(model_.presence->withholding(*model_.world, observation));
    step.push_back(keeping(*model_.world, observation));
    if (!model_.rule->pools_evidence) step.push_back(learning(model_.belief, observation));
    append(step, model_.pairing ? model_.pairing->stages(setup_, model_) : pooling_together());
    if (model_.presence) step = model_.presence->sparing(setup_, agents_state(), step);
    append(step, model_.stop->closing_stages());
  }

  // Zealots' own error is part of every figure, which is seldom what was meant.
  void note_counted_zealots() {
    const Settings& settings = setup_.settings;
    for (const std::string& name : model_.groups.names()) {
      const auto is = [&](const char* key, double value) {
        const Setting* setting = settings.peek("groups." + name + '.' + key);
        return setting && setting->is_number() && setting->number() == value;
      };
      const bool idle = is("world.flips", 0) || is("world.exposure", 0) || is("world.samples", 0);
      if (!idle || !is("social.self_weight", 1) || settings.peek("groups." + name + ".counted"))
        continue;
      model_.notes.push_back(fmt::format(
          "the group {} never learns, and its own error is in every figure; counted = false leaves "
          "it out",
          name));
    }
  }

  void note_ignored_weights() {
    if (!setup_.reader.roster().weighted || model_.rule->uses_weights) return;
    if (model_.registry.field("edge weights")) return;  // a formula reads them
    model_.notes.push_back(fmt::format("the network has weights, and the rule {} ignores them",
                                       setup_.settings.get("social.rule").toml()));
  }

  std::string shape() {
    const Roster& roster = setup_.reader.roster();
    const Groups& groups = model_.groups;
    std::string shape = setup_.shape();
    auto out = std::back_inserter(shape);
    fmt::format_to(out, "{} {} {} {} {} {} {}\n", roster.agents, roster.complete, roster.weighted,
                   model_.world->arms(), model_.registry.parameters.size(), groups.names(),
                   groups.view_names());
    for (const FieldSpec& field : model_.registry.fields) shape += field.name + ',';
    for (const Stage& stage : model_.step) shape += stage.name + ',';
    return shape;
  }

 private:
  void make_world_and_beliefs() {
    world_fields_ = declared_by([&] { model_.world = make_world(setup_); });
    setup_.world = model_.world.get();
    model_.family = make_family(setup_);
    setup_.family = model_.family.get();
    model_.belief = setup_.field(
        {.name = "belief", .by_arm = true, .columns = model_.family->flat.size(), .saved = true});
    model_.truth = std::make_unique<Truth>(setup_);
    for (const Field field : model_.truth->path) std::erase(world_fields_, field);
    model_.review = model_.truth->finding;
    model_.forgetting = Forgetting::read(setup_);
  }

  void make_choice_rule() {
    model_.choices = setup_.choices();
    std::erase(world_fields_, model_.choices);
    known_ = KnownOption(setup_);
    choice_fields_ = declared_by([&] { model_.choice = make_choice(setup_); });
    model_.choice = Conformity::add_to(setup_, std::move(model_.choice));
  }

  // Absence, failure and formulas each replace `pooling->weighing` by one that builds on it. So
  // their order here is the order in which links are taken down and weighed.
  void make_exchange() {
    const std::vector<Field> rule_fields = declared_by([&] { model_.rule = make_rule(setup_); });
    model_.pooling = std::make_unique<Pooling>(setup_, *model_.rule, belief_and(rule_fields));
    model_.self_weight = SelfWeight(setup_, *model_.rule);
    model_.presence = Presence::read(setup_, model_.self_weight, *model_.pooling);
    model_.anchor = Anchor::read(setup_);
    add_belief_variables(model_);
    model_.observation = std::make_unique<Observation>(setup_);
    model_.link_failure = LinkFailure::read(setup_, model_);
    links_up_ = model_.pooling->weighing;
    model_.rewiring = Rewiring::read(setup_, model_.notes);
    model_.pairing = Pairing::read(setup_, model_);
    model_.formulas = FormulaStages::read(setup_, model_);
  }

  void make_verdicts() {
    count_agents();
    model_.judge =
        std::make_unique<Judge>(setup_, *model_.truth, *model_.rule, model_.choice.get(), known_);
    add_review(setup_, model_);
    if (model_.presence && model_.rewiring)
      append(model_.review, model_.presence->weighing_links());
    append(model_.review, model_.formulas.review);
    model_.stop = std::make_unique<Stop>(setup_, model_);
    counting_choices_ = count_best_choices(setup_, model_, known_);
  }

  template <class Make>
  std::vector<Field> declared_by(Make make) {
    const std::size_t first = model_.registry.fields.size();
    make();
    return model_.registry.fields_from(first);
  }

  Stages choosing() {
    const std::vector<Field> state = belief_and(choice_fields_);
    const auto* conformity = promised<Conformity>(*model_.choice);
    return conformity ? conformity->stages(setup_, known_, state, links_up_)
                      : choosing_stages(setup_, *model_.choice, known_, state, links_up_);
  }

  Stages pooling_together() {
    Stages stages{model_.pooling->sending(model_.observation->evidence)};
    append(stages, model_.formulas.listening);
    if (model_.link_failure) append(stages, model_.link_failure->pool_if_plain(setup_, model_));
    return stages + model_.pooling->absorbing(model_.anchor);
  }

  void count_agents() {
    AgentValue counted = counted_agents(model_.groups);
    if (model_.presence) counted = only_where(model_.registry[model_.presence->active()], counted);
    model_.counted = setup_.parameter(counted);
    model_.active =
        model_.presence ? model_.presence->active() : setup_.parameter(AgentValue::constant(1));
  }

  // What agents keep from step to step, or may have to for a later event.
  std::vector<Field> agents_state() const {
    std::vector<Field> state = model_.registry.fields_from(0);
    std::erase_if(state, [&](Field field) {
      const FieldSpec& spec = model_.registry[field];
      const bool lasts = spec.saved || (model_.choice && field == model_.choices);
      return !lasts || spec.scope != Scope::agent || field == model_.observation->kept;
    });
    return state;
  }

  std::vector<Field> belief_and(const std::vector<Field>& more) const {
    return std::vector{model_.belief} + more;
  }

  Assembly& setup_;
  Model& model_;
  KnownOption known_;
  std::vector<Field> world_fields_, choice_fields_;
  std::optional<Weighing> links_up_;  // before any formula silences or weighs them
  Stages counting_choices_;
};

}  // namespace

Model::Model(Settings& settings, std::uint64_t seed, const Roster& roster,
             BatchResources& resources)
    : seed(seed),
      names(*roster.names),
      on_complete_network(roster.complete),
      contacts(roster.contacts),
      groups(settings, seed, roster) {
  Assembly setup(settings, seed, roster, groups, registry, resources);
  Builder builder(setup, *this);
  builder.make_parts();
  builder.list_start();
  builder.list_step();
  keep_plain_credences(setup, *this);
  if (link_failure) link_failure->insert_into(step);
  add_link_changes(setup, *this);
  builder.note_counted_zealots();
  builder.note_ignored_weights();
  shape = builder.shape();
}

bool Model::has_link_fields() const {
  return std::ranges::count(registry.fields, Scope::link, &FieldSpec::scope) >
         formulas.link_fields_of_meetings;
}

double Model::saved_values(double agents, double arcs) const {
  double values = 0;
  for (const FieldSpec& field : registry.fields) {
    const double length = std::array{1.0, agents, agents + arcs}[int(field.scope)];
    values += field.saved ? double(columns_of(field)) * length : 0;
  }
  return values;
}

bool Model::is_sequential() const {
  return pairing || std::ranges::count(step, Stage::Order::by_agent, &Stage::order) > 0;
}

}  // namespace credence
