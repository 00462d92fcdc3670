#include "store/result_plan.hpp"

#include <fmt/format.h>

#include "network/measures.hpp"

namespace credence {
namespace {

constexpr double bytes_per_condition = 12'000;  // of HDF5's own, for a group of /agents
constexpr double bytes_per_text = 32;

void add_agent_regions(const ResultPlan& plan, std::uint64_t c, Block replicates, Block rows,
                       std::vector<Region>& regions) {
  const ConditionPlan& condition = plan.conditions[c];
  const auto add = [&](const char* name, h5::Box box) {
    regions.push_back({ResultPlan::agents_path(c, name), std::move(box)});
  };
  const Block agents{0, condition.agents};
  for (const VariablePlan& variable : condition.variables) {
    regions.push_back(ResultPlan::trajectory(c, variable, replicates, rows, agents));
  }
  add("degree", {replicates, agents});
  if (!condition.groups.empty()) add("group", {replicates, agents});
  if (replicates.first == 0 && condition.names->are_integers()) add("agent", {agents});
  const std::vector<std::uint64_t>& starts = condition.edge_starts;
  if (replicates.first + 1 >= starts.size()) return;
  const Block edges{starts[replicates.first], starts[std::min(replicates.last, starts.size() - 1)]};
  add("source", {edges});
  add("target", {edges});
  if (condition.weighted) add("weight", {edges});
  if (condition.redraws) add("edge_trajectory", {edges});
}

double name_bytes(const ConditionPlan& condition) {
  double bytes = 8.0 * double(condition.agents);
  for (std::uint64_t a = 0; a < condition.agents && !condition.names->are_integers(); ++a) {
    bytes += bytes_per_text + double(condition.names->text(condition.agent_at(a)).size());
  }
  return bytes;
}

}  // namespace

std::uint64_t VariablePlan::values_per_agent() const {
  return std::reduce(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies{});
}

Block ConditionPlan::places_of(Block some) const {
  if (recorded.empty()) return some;
  const auto place = [&](std::uint64_t agent) {
    return std::uint64_t(std::ranges::lower_bound(recorded, agent) - recorded.begin());
  };
  return {place(some.first), place(some.last)};
}

std::vector<std::string> ResultPlan::series_paths() const {
  std::vector<std::string> paths(series_names.begin(), series_names.end());
  for (const std::string& group : groups) {
    for (const char* name : series_names) paths.push_back(fmt::format("groups/{}/{}", group, name));
  }
  return paths;
}

std::string ResultPlan::agents_path(std::uint64_t condition, const std::string& name) {
  return fmt::format("agents/{}/{}", condition, name);
}

Region ResultPlan::trajectory(std::uint64_t condition, const VariablePlan& variable,
                              Block replicates, Block rows, Block agents) {
  Region region{agents_path(condition, variable.name), {replicates, rows, agents}};
  for (const std::uint64_t size : variable.shape) region.box.push_back({0, size});
  return region;
}

std::vector<Region> ResultPlan::regions(std::uint64_t condition, Block some,
                                        std::uint64_t step) const {
  const Block one{condition, condition + 1}, rows{0, schedule.rows_through(step)};
  std::vector<Region> all;
  for (std::string& path : series_paths()) all.push_back({std::move(path), {one, some, rows}});
  if (step == schedule.steps) {
    for (const char* path : {"outcome", "last_step"}) all.push_back({path, {one, some}});
  }
  for (std::size_t m = 0; metrics && m < measure_names.size(); ++m) {
    all.push_back({std::string("metrics/") + measure_names[m].name, {one, some}});
  }
  if (metrics) all.push_back({"metrics/estimated", {one, some}});
  if (some.first < trajectories) {
    add_agent_regions(*this, condition, {some.first, std::min(some.last, trajectories)}, rows, all);
  }
  return all;
}

std::vector<std::pair<double, std::string>> ResultPlan::sizes() const {
  const double rows = double(schedule.rows()), kept = double(trajectories);
  const double per_replicate = 8 * rows * double(series_paths().size()) + 9 + (metrics ? 120 : 0);
  double series = 8 * (rows + double(replicates)) + 1e5 + 1e4 * double(groups.size());
  double agents = 0, edges = 0;
  for (const auto& [name, text] : attributes) series += double(text.size());
  for (const ConditionPlan& condition : conditions) {
    series += double(replicates) * per_replicate + 17 + 2 * bytes_per_text * double(columns.size());
    if (trajectories == 0) continue;
    double values = 0;
    for (const VariablePlan& variable : condition.variables) values += variable.values_per_agent();
    agents += bytes_per_condition + name_bytes(condition) +
              8 * (rows + kept + double(condition.hypotheses.size())) +
              kept * double(condition.agents) * (8 * rows * values + 5);
    if (condition.edge_starts.empty()) continue;
    edges += double(condition.edge_starts.back()) *
             (8 + (condition.weighted ? 8 : 0) + (condition.redraws ? 4 : 0));
  }
  return {{series, "raise output.every or lower replicates"},
          {agents,
           "raise output.every, or lower output.agents, output.trajectories or "
           "output.variables"},
          {edges, "set output.edges = false"}};
}

double ResultPlan::bytes() const {
  double total = 0;
  for (const auto& [size, remedy] : sizes()) total += size;
  return total;
}

bool is_reserved_name(const std::string& name) {
  constexpr std::array reserved{
      "condition", "replicate", "replicates", "step",    "outcome",         "last_step",
      "truth",     "stop",      "groups",     "metrics", "agents",          "correct",
      "wrong",     "polarized", "undecided",  "partial", "steps_to_correct"};
  for (const std::string_view end : {"_low", "_high"}) {  // the summary's intervals
    if (name.ends_with(end)) return is_reserved_name(name.substr(0, name.size() - end.size()));
  }
  return std::ranges::count(reserved, name) + std::ranges::count(series_names, name) > 0;
}

}  // namespace credence
