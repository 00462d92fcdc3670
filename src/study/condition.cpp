#include "study/condition.hpp"

#include <fmt/format.h>

#include "core/table.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

constexpr std::int64_t most_steps = 4'000'000'000, most_replicates = 1'000'000'000;

bool is_all(const Setting& setting) { return setting.is_text() && lower(setting.text()) == "all"; }

// For about 100 records. A run that is meant to go on takes 1, 5, 10, 50 and so on, each of which
// divides the next, so that a longer run records no step that a shorter one passed over.
std::int64_t usual_interval(std::int64_t steps, bool may_go_on) {
  const std::int64_t interval = (steps + 99) / 100;
  if (!may_go_on) return interval;
  std::int64_t power = 1;
  while (10 * power <= interval) power *= 10;
  return 5 * power <= interval ? 5 * power : power;
}

std::int64_t read_steps(Settings& settings, const ContactRecord* record) {
  const std::int64_t usual = record ? std::int64_t(record->steps()) : 100;
  const Setting& setting = settings.get("steps", usual);
  const std::int64_t steps = setting.count(0, most_steps);
  if (record && !record->repeats() && steps > usual) {
    setting.fail(fmt::format(
        "is {}, but the record of contacts ends after {}; leave it out, or play the record again "
        "with network.repeat = true",
        steps, counted(record->steps(), "step")));
  }
  if (record && record->repeats() && setting.origin.level == Origin::Level::fallback) {
    settings.get("network.repeat")
        .fail(fmt::format("needs steps, to say how long the record of {} is played",
                          counted(record->steps(), "step")));
  }
  return steps;
}

Schedule read_schedule(Settings& settings, const ContactRecord* record = nullptr) {
  const std::int64_t steps = read_steps(settings, record);
  const std::int64_t usual = usual_interval(steps, settings.get("output.state", false).flag());
  const std::int64_t every = settings.get("output.every", usual).count(0, most_steps);
  return {std::uint64_t(steps),
          std::uint64_t(std::max<std::int64_t>(1, every == 0 ? steps : every))};
}

std::vector<std::string> read_variables(Settings& settings) {
  const std::string key = "output.variables";
  std::vector<std::string> variables;
  for (const Setting& item : settings.get(key, Setting::List{{key, "", {}, "mean"}}).items()) {
    const std::string& name = item.text();
    if (std::ranges::count(variables, name) == 0) variables.push_back(name);
  }
  return variables;
}

// Agents can only be looked up by name on a rank that has all the names, and rewiring may take a
// source from anywhere.
bool needs_whole_network(const Settings& settings, const Design& design) {
  const Setting* recorded = settings.peek("output.agents");
  const auto lists_names = [](const Setting* setting) { return setting->key.ends_with(".names"); };
  const auto rewires = [](const Setting* setting) { return setting->key.ends_with("links.drop"); };
  if (std::ranges::any_of(settings.under(""), rewires)) return true;
  const auto is_network = [](const Setting* setting) {
    return setting->key.find(".network.") != std::string::npos;
  };
  return design.metrics || settings.peek("agents.file") || (recorded && recorded->is_list()) ||
         std::ranges::any_of(settings.under("events."), is_network) ||
         std::ranges::any_of(settings.under("groups."), lists_names);
}

std::shared_ptr<const NetworkSource> open(Settings& settings, const Design& design,
                                          Inputs& inputs) {
  return open_network(settings, design.seed, SelfWeight::uses_loops(settings), inputs.networks);
}

Roster roster_of(const NetworkSource& source) {
  return {source.agents(),      &source.names(),   {&source.attributes()},
          source.is_complete(), source.weighted(), source.contacts()};
}

Roster roster_of(Settings& settings, const NetworkSource& source, Inputs& inputs) {
  Roster roster = roster_of(source);
  if (const Setting* file = settings.find("agents.file")) {
    // The names of a generated network follow from its size, and do not outlive its condition.
    const Names* names = settings.peek("network.file") ? &source.names() : nullptr;
    const std::tuple key{file->file(), names, source.agents()};
    if (!inputs.tables.contains(key)) {
      inputs.tables.emplace(key, read_agent_table(file->file(), source.names()));
    }
    roster.tables.insert(roster.tables.begin(), &inputs.tables.at(key));
  }
  return roster;
}

void add_later_phase(std::deque<Phase>& phases, std::span<const Event> latest, Settings& settings,
                     const Design& design, Inputs& inputs, BatchResources& resources) {
  const Phase& before = phases.back();
  refuse_networks_beside_contacts(latest, settings);
  if (!settings.peek("network.agents")) {
    settings.set({"network.agents",
                  "agents",
                  {settings.file_name(), {}},
                  std::int64_t{before.roster.agents}});
  }
  std::shared_ptr<const NetworkSource> source = open(settings, design, inputs);
  check_same_agents(settings, *source, *phases[0].source);
  // The agents keep the names and the columns that they had.
  Roster roster = roster_of(*source);
  roster.names = before.roster.names;
  roster.tables = before.roster.tables;
  phases.emplace_back(latest[0].step, source, roster, settings, design.seed, resources);
  phases.back().brings_network = source->identity() != before.source->identity();
  join_models(before.model, phases.back().model, latest, settings);
}

std::deque<Phase> read_phases(Settings& given, const std::vector<Event>& events, Design& design,
                              Inputs& inputs, BatchResources& first_resources) {
  inputs.networks.allow_parts = inputs.allow_parts && !needs_whole_network(given, design);
  std::deque<Phase> phases;
  BatchResources* resources = &first_resources;
  for_each_phase(given, events, [&](std::span<const Event> latest, Settings& settings) {
    if (!latest.empty()) {
      resources = &resources->after_event();
      return add_later_phase(phases, latest, settings, design, inputs, *resources);
    }
    const std::shared_ptr<const NetworkSource> source = open(settings, design, inputs);
    if (settings.peek("network.time"))
      design.schedule = read_schedule(settings, source->contacts());
    check_steps_of(events, given, design.schedule.steps);
    phases.emplace_back(0, source, roster_of(settings, *source, inputs), settings, design.seed,
                        *resources);
    for (const Event& event : events) check_groups_of(event, phases[0].model.groups);
  });
  save_for_later(phases);
  return phases;
}

// Empty for all of them. A sample is drawn by Floyd's method.
std::vector<Agent> recorded_agents(const Setting& setting, const NetworkSource& source,
                                   std::uint64_t seed) {
  if (is_all(setting)) return {};
  if (!setting.is_list() && !setting.is_number()) {
    setting.fail("must be \"all\", a count or a list of names, not " + setting.toml());
  }
  std::set<Agent> chosen;
  if (setting.is_list()) {
    for (const Agent agent : agents_named(setting, source.names())) chosen.insert(agent);
    if (chosen.empty()) setting.fail("lists no agent; to record none, set output.trajectories = 0");
  } else if (const auto count = Agent(setting.count(1, most_agents)); count < source.agents()) {
    Stream stream({seed, Purpose::recorded_agents}, 0, 0);
    for (Agent last = source.agents() - count; last < source.agents(); ++last) {
      if (!chosen.insert(stream.below(last + 1)).second) chosen.insert(last);
    }
  }
  return {chosen.begin(), chosen.end()};
}

// Numbers if every cell that is not empty holds one.
Column stored_column(const AgentColumn& column, const ConditionPlan& plan) {
  std::vector<std::string> texts;
  std::vector<double> numbers;
  for (std::uint64_t place = 0; place < plan.agents; ++place) {
    const std::string& cell = texts.emplace_back(column.cells[plan.agent_at(place)]);
    const std::optional<double> number = parse_number(cell, column.decimal_comma);
    if (number || is_missing(cell)) numbers.push_back(number.value_or(std::nan("")));
  }
  if (numbers.size() == texts.size()) return {.name = column.name, .values = numbers};
  return {.name = column.name, .values = texts};
}

std::vector<Column> stored_attributes(const Roster& roster, const ConditionPlan& plan) {
  std::vector<Column> columns;
  for (const AgentTable* table : roster.tables) {
    for (const AgentColumn& column : *table) {
      const bool is_hidden = std::ranges::count(columns, column.name, &Column::name) > 0;
      if (!is_hidden) columns.push_back(stored_column(column, plan));
    }
  }
  return columns;
}

// All go into one list of edges, unless that would mean spelling out a large complete network.
void plan_later_networks(const std::deque<Phase>& phases, ConditionPlan& plan) {
  constexpr double most_implied_arcs = 2e6;
  plan.changes_network = true;
  plan.has_spells =
      plan.rewires || std::ranges::none_of(phases, [](const Phase& phase) {
        return phase.source->is_complete() && phase.source->arcs() > most_implied_arcs;
      });
  if (!plan.has_spells) return;
  plan.complete = false;
  for (const Phase& phase : phases) {
    plan.directed |= phase.source->directed();
    plan.weighted |= phase.source->weighted();
    plan.redraws |= phase.source->redraws();
  }
}

}  // namespace

Design::Design(Settings& settings, std::size_t conditions)
    : seed(settings.get("seed", std::int64_t{1}).count(0, INT64_MAX)),
      replicates(settings.get("replicates", std::int64_t{1}).count(1, most_replicates)),
      // That of a record of contacts waits until the record has been read.
      schedule(settings.peek("network.time") ? Schedule() : read_schedule(settings)),
      variables(read_variables(settings)),
      edges(settings.get("output.edges", true).flag()),
      metrics(settings.get("output.metrics", false).flag()),
      keeps_states(settings.get("output.state", false).flag()) {
  const std::int64_t usual = conditions <= most_conditions_with_trajectories ? 1 : 0;
  const Setting& kept = settings.get("output.trajectories", usual);
  if (!is_all(kept) && !kept.is_number()) {
    kept.fail("must be \"all\" or a count of replicates, not " + kept.toml());
  }
  trajectories = is_all(kept) ? replicates : kept.count(0, most_replicates);
  trajectories = std::min(trajectories, replicates);
}

Condition::Condition(Settings& settings, Inputs& inputs, BatchResources& resources)
    : design(settings, inputs.conditions),
      events(read_events(settings)),
      phases(read_phases(settings, events, design, inputs, resources)) {
  if (!design.metrics) return;
  Traits named = read_traits(
      settings, source->names(), [&](const Setting& name) -> auto& { return roster.column(name); });
  if (!named.numbers.empty() || !named.categories.empty()) {
    traits = std::make_shared<const Traits>(std::move(named));
  }
}

std::size_t Condition::phase_at(std::uint64_t step) const {
  return std::ranges::upper_bound(phases, step, {}, &Phase::first_step) - phases.begin() - 1;
}

bool Condition::changes_network() const {
  return std::ranges::count(phases, true, &Phase::brings_network) > 1;
}

double Condition::arcs_of_all_networks() const {
  double arcs = 0;
  for (const Phase& phase : phases) arcs += phase.brings_network ? phase.source->arcs() : 0;
  return arcs;
}

bool Condition::moves_truth() const {
  return std::ranges::any_of(phases, [&](const Phase& phase) {
    const Truth& truth = *phase.model.truth;
    return truth.moves() || truth.first_value() != model.truth->first_value();
  });
}

ConditionPlan Condition::plan(Settings& settings) const {
  ConditionPlan plan{.groups = model.groups.names(), .views = model.groups.view_names()};
  if (!plan.groups.empty()) plan.groups.insert(plan.groups.begin(), "rest");
  // A file is kept for the whole study anyway, but a generator may hold much more than its names.
  plan.names = settings.peek("network.file")
                   ? std::shared_ptr<const Names>(source, &source->names())
                   : std::make_shared<Names>(source->names());
  plan.recorded = recorded_agents(settings.get("output.agents", "all"), *source, design.seed);
  plan.agents = plan.recorded.empty() ? source->agents() : plan.recorded.size();
  if (design.trajectories > 0 && source->has_whole())
    plan.attributes = stored_attributes(roster, plan);
  plan.arms = model.world->payoffs.size();
  for (const std::string& name : design.variables) {
    const Variable* variable = nullptr;
    for (const Phase& phase : phases) {
      if (!variable) variable = phase.model.registry.variable(name);
    }
    if (!variable || std::ranges::count(plan.variables, variable->name, &VariablePlan::name) > 0)
      continue;
    plan.variables.push_back({variable->name, variable->meaning, variable->by_arm && plan.arms > 0,
                              variable->by_hypothesis});
    if (variable->by_hypothesis) plan.hypotheses = model.family->hypotheses;
  }
  plan.directed = source->directed();
  plan.weighted = source->weighted();
  plan.redraws = source->redraws();
  plan.rewires = phases.back().model.rewiring.has_value();
  plan.complete = source->is_complete() && !plan.rewires;
  if (const ContactRecord* record = source->contacts()) {
    plan.has_spells = true;
    plan.period = record->repeats() ? record->steps() : 0;
  } else if (changes_network()) {
    plan_later_networks(phases, plan);
  }
  return plan;
}

}  // namespace credence
