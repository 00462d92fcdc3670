#include "study/result_planner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "engine/census.hpp"
#include "study/summary.hpp"

namespace credence {
namespace {

constexpr std::int64_t no_event = -1;

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

template <class Item>
void add_once(std::vector<Item>& items, Item item) {
  if (std::ranges::count(items, item.name, &Item::name) == 0) items.push_back(std::move(item));
}

void check_counted_choices(const Settings& settings, const Schedule& schedule) {
  const std::string key = "outcome.choices_from";
  const Setting* from = settings.asked().contains(key) ? settings.peek(key) : nullptr;
  if (!from || from->number() <= double(schedule.steps)) return;
  from->fail(fmt::format("is after the last step, {}; lower it, or raise steps", schedule.steps));
}

}  // namespace

std::size_t stored_networks(const ConditionPlan& plan, const Design& design) {
  if (!design.edges || plan.complete) return 0;
  return std::min(design.trajectories, plan.redraws ? UINT64_MAX : 1);
}

const ConditionPlan& ResultPlanner::add(const Condition& condition, Settings& settings) {
  const Model& model = condition.model;
  ConditionPlan& plan = plan_.conditions.emplace_back(condition.plan(settings));
  if (const std::size_t stored = stored_networks(plan, condition.design); stored > 0) {
    const ContactRecord* record = condition.source->contacts();
    double arcs = record ? double(record->arcs()) : condition.source->arcs();
    if (plan.lists_networks()) arcs = condition.arcs_of_all_networks();
    const double edges = arcs / (plan.directed ? 1 : 2) * double(stored);
    const double last_edges = std::min(arcs * double(condition.design.trajectories), 0x1p63);
    if (plan.rewires) plan.last_edge_starts = {0, std::uint64_t(last_edges)};
    plan.edge_starts = {0, std::uint64_t(std::min(edges, 0x1p63))};
  }
  add_facts(condition);
  add_events(condition.events);
  check_counted_choices(settings, condition.design.schedule);
  for (const Measure& measure : model.registry.measures) {
    const Setting* own = settings.peek("measures." + measure.name);
    if (!own || std::ranges::count(measures_, measure.name) > 0) continue;
    if (!plan_.is_taken(measure.name) && !is_summary_column(measure.name)) continue;
    own->fail("needs another name, since the result has one like it already");
  }
  for (const Phase& phase : condition.phases) {
    for (const auto& [name, meaning, is_series] : figures_of(phase.model)) {
      if (name == ResultPlan::moving_truth && !condition.moves_truth()) continue;
      const bool is_recorded = is_series || &phase == &condition.phases.back();
      if (is_recorded) add_once(plan_.figures, FigurePlan{name, meaning, is_series});
    }
    for (const Variable& variable : phase.model.registry.variables)
      add_once(recordable_, variable.name);
  }
  for (const std::string& name : plan.views) add_once(plan_.groups, GroupPlan{name, true});
  for (const std::string& name : plan.groups) {
    add_once(plan_.groups, GroupPlan{name, false});
    std::ranges::find(plan_.groups, name, &GroupPlan::name)->is_view = false;
  }
  for (const Measure& measure : model.registry.measures) {
    if (measure.is_series) add_once(measures_, measure.name);
  }
  return plan;
}

void ResultPlanner::add_events(const std::vector<Event>& events) {
  for (const Event& event : events) {
    std::vector<std::int64_t>& steps = event_steps_[event.name];
    steps.resize(plan_.conditions.size(), no_event);
    steps.back() = std::int64_t(event.step);
  }
}

// Replicates are judged, and stop, in the last phase.
void ResultPlanner::add_facts(const Condition& condition) {
  const Model& model = condition.phases.back().model;
  next_fact_ = 0;
  const auto add = [&]<class T>(const char* name, const char* meaning, T value) {
    if (next_fact_ == plan_.facts.size())
      plan_.facts.push_back({meaning, {name, false, std::vector<T>()}});
    std::get<std::vector<T>>(plan_.facts[next_fact_++].column.values).push_back(std::move(value));
  };
  const Judge& judge = *model.judge;
  add("truth", "true bias, rate or mean", condition.model.truth->first_value());
  add("judged_by", "what makes an agent right", judge.name());
  add("criterion", "the criterion of the verdicts, in words", judge.criterion());
  add("verdicts", "the verdicts that can be given",
      fmt::to_string(fmt::join(judge.verdicts(), " ")));
  add("stop", "whether replicates can end before the last step", model.stop->is_tested());
  add("stop_at", "what ends a replicate", model.stop->name());
  add("ends_unevenly", "whether replicates end at different stages of learning",
      model.stop->ends_unevenly());
}

void ResultPlanner::check_variables(const RunFile& file, const Design& design) const {
  for (const std::string& name : design.variables) {
    if (std::ranges::count(recordable_, lower(name), lower) > 0) continue;
    const std::string close = nearest(name, recordable_);
    std::vector<std::string> keys_last = recordable_;
    std::stable_partition(keys_last.begin(), keys_last.end(),
                          [](auto& one) { return one.find('.') == one.npos; });
    file.settings(0)
        .get("output.variables")
        .fail(
            fmt::format("lists \"{}\", which these worlds and beliefs do not have; there are {}{}",
                        name, fmt::join(keys_last, ", "),
                        close.empty() ? "" : fmt::format("; did you mean \"{}\"?", close)));
  }
}

ResultPlan ResultPlanner::finish(const RunFile& file, const Design& design) && {
  check_variables(file, design);
  plan_.replicates = design.replicates;
  plan_.trajectories = design.trajectories;
  plan_.schedule = design.schedule;
  plan_.metrics = design.metrics;
  const auto ends_elsewhere = [](const ConditionPlan& one) {
    return one.rewires || one.changes_network;
  };
  plan_.last_metrics = design.metrics && std::ranges::any_of(plan_.conditions, ends_elsewhere);
  plan_.keeps_states = design.keeps_states;
  plan_.columns = file.columns();
  for (auto& [name, steps] : event_steps_) {
    steps.resize(plan_.conditions.size(), no_event);
    plan_.facts.push_back(
        {"step of the event, or -1", {"events/" + name, false, std::move(steps)}});
  }
  if (!measures_.empty())
    plan_.attributes = {{"measures", fmt::to_string(fmt::join(measures_, "\n"))}};
  for (const auto& axis : file.axes()) {
    if (!plan_.is_taken(axis->name()) && !is_summary_column(axis->name())) continue;
    axis->label(0).fail("is on an axis whose name the result needs for itself; rename the axis");
  }
  return std::move(plan_);
}

}  // namespace credence
