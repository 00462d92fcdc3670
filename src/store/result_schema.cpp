// The datasets that the ranks fill.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "network/measures.hpp"
#include "store/result_plan.hpp"

namespace credence {
namespace {

using enum Dimension;

void list_figures(const ResultPlan& plan, const std::string& group,
                  std::vector<DatasetPlan>& datasets) {
  for (const auto& [name, meaning, is_series] : plan.figures) {
    if (ResultPlan::is_of_world(name) && !group.empty()) continue;
    const h5::Type type = name == "outcome" ? h5::Type::int8 : h5::Type::float64;
    datasets.push_back(
        {ResultPlan::figure_path(group, name), type, {condition, replicate}, meaning, !is_series});
    if (is_series) datasets.back().dimensions.push_back(step);
  }
}

void list_metrics(bool of_last, std::vector<DatasetPlan>& datasets) {
  const auto add = [&](const std::string& name, h5::Type type, const std::string& meaning) {
    datasets.push_back({ResultPlan::metric_path(of_last ? "last_" + name : name),
                        type,
                        {condition, replicate},
                        of_last ? meaning + ", in the last network" : meaning,
                        of_last});
  };
  std::vector<std::string> names;
  for (const auto& [name, meaning] : measure_names) {
    names.emplace_back(name);
    add(name, h5::Type::float64, meaning);
  }
  add("estimated", h5::Type::int32, "a bit for each measure that is estimated");
  datasets.back().attributes = {{"bits", fmt::to_string(fmt::join(names, " "))}};
}

void list_belief_metrics(std::vector<DatasetPlan>& datasets) {
  datasets.push_back({ResultPlan::metric_path("belief_assortativity"),
                      h5::Type::float64,
                      {condition, replicate},
                      "correlation of linked agents' prior means"});
  datasets.push_back({ResultPlan::metric_path("last_belief_assortativity"),
                      h5::Type::float64,
                      {condition, replicate},
                      "correlation of linked agents' last means, in the last network",
                      true});
}

void list_states(std::vector<DatasetPlan>& datasets) {
  datasets.push_back(
      {ResultPlan::state_values, h5::Type::float64, {state}, "the last states, end to end", true});
  datasets.push_back({ResultPlan::state_sizes,
                      h5::Type::int64,
                      {condition, replicate},
                      "values in the last state; 0 if the replicate cannot go on",
                      true});
}

void list_agents(const ConditionPlan& plan, std::vector<DatasetPlan>& datasets) {
  if (plan.names->are_integers()) {  // there may be too many for one rank to write
    datasets.push_back({"agent", h5::Type::int64, {agent}, "agent's name"});
  }
  for (const auto& [name, meaning, by_arm, by_hypothesis] : plan.variables) {
    datasets.push_back({name, h5::Type::float64, {trajectory, step, agent}, meaning});
    if (by_arm) datasets.back().dimensions.push_back(arm);
    if (by_hypothesis) datasets.back().dimensions.push_back(hypothesis);
  }
  datasets.push_back({"degree", h5::Type::int32, {trajectory, agent}, "number of listeners"});
  DatasetPlan group{"group", h5::Type::int8, {trajectory, agent}, "group"};
  if (plan.groups.empty()) group.constant = 0;
  group.attributes = {
      {"names", plan.groups.empty() ? "rest" : fmt::to_string(fmt::join(plan.groups, "\n"))}};
  datasets.push_back(group);
  for (const std::string& view : plan.views) {
    datasets.push_back({"views/" + view, h5::Type::int8, {trajectory, agent}, "1 for a member"});
  }
}

void list_edges(const ConditionPlan& plan, std::vector<DatasetPlan>& datasets) {
  datasets.push_back({"source", h5::Type::int32, {edge}, "position of the agent who is heard"});
  datasets.push_back({"target", h5::Type::int32, {edge}, "position of the agent who listens"});
  datasets.push_back({"weight", h5::Type::float64, {edge}, "edge weight"});
  if (!plan.weighted) datasets.back().constant = 1;
  if (plan.has_spells) {
    datasets.push_back({"edge_from", h5::Type::int64, {edge}, "first step that has the edge"});
    datasets.push_back({"edge_until", h5::Type::int64, {edge}, "last step that has the edge"});
  }
  if (!plan.redraws) return;
  datasets.push_back({"edge_trajectory", h5::Type::int32, {edge}, "trajectory that has the edge"});
}

void list_last_edges(const ConditionPlan& plan, std::vector<DatasetPlan>& datasets) {
  const auto add = [&](const char* name, h5::Type type, const char* meaning) {
    datasets.push_back({name, type, {last_edge}, meaning, true});
  };
  add("last_source", h5::Type::int32, "position of the agent who is heard at the end, or -1");
  add("last_target", h5::Type::int32, "position of the agent who listens at the end, or -1");
  add("last_edge_trajectory", h5::Type::int32, "trajectory that ends with the arrow");
  add("last_weight", h5::Type::float64, "edge weight at the end");
  if (!plan.weighted) datasets.back().constant = 1;
}

}  // namespace

std::vector<DatasetPlan> ResultPlan::common_datasets() const {
  std::vector<DatasetPlan> datasets;
  list_figures(*this, "", datasets);
  datasets.push_back({"last_step", h5::Type::int64, {condition, replicate}, "last step run", true});
  datasets.push_back({"failed",
                      h5::Type::int8,
                      {condition, replicate},
                      "whether the replicate failed",
                      true,
                      {},
                      {{"dtype", "bool"}}});
  for (const GroupPlan& group : groups) list_figures(*this, group.name, datasets);
  if (metrics) list_metrics(false, datasets);
  if (metrics) list_belief_metrics(datasets);
  if (last_metrics) list_metrics(true, datasets);
  if (keeps_states) list_states(datasets);
  return datasets;
}

std::vector<DatasetPlan> ResultPlan::agent_datasets(std::uint64_t index) const {
  std::vector<DatasetPlan> datasets;
  if (trajectories == 0) return datasets;
  list_agents(conditions[index], datasets);
  if (!conditions[index].edge_starts.empty()) list_edges(conditions[index], datasets);
  if (!conditions[index].last_edge_starts.empty()) list_last_edges(conditions[index], datasets);
  for (DatasetPlan& dataset : datasets) dataset.path = agents_path(index, dataset.path);
  return datasets;
}

std::string ResultPlan::figure_path(const std::string& group, const std::string& figure) {
  return group.empty() ? figure : fmt::format("groups/{}/{}", group, figure);
}

std::string ResultPlan::agents_path(std::uint64_t index, const std::string& name) {
  return fmt::format("agents/{}/{}", index, name);
}

bool ResultPlan::is_taken(const std::string& name) const {
  constexpr std::array own{"condition", "replicate", "step",   "last_step",
                           "failed",    "outcome",   "groups", "metrics",
                           "agents",    "events",    "state",  "state_value"};
  const auto is_named = [&](const Fact& fact) { return fact.column.name == name; };
  return std::ranges::count(own, name) > 0 || std::ranges::any_of(facts, is_named) ||
         std::ranges::count(figures, name, &FigurePlan::name) > 0;
}

}  // namespace credence
