// Creates the groups, dimensions and datasets of a result file. One rank does this alone, since
// strings and dimension scales cannot be written in parallel.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "network/measures.hpp"
#include "store/result_plan.hpp"

namespace credence {
namespace {

using h5::Type;

std::string meaning(const std::string& variable) {
  static const std::map<std::string, std::string> meanings{
      {"mean_belief", "mean over agents of the belief mean"},
      {"error", "mean over agents of |belief mean - truth|"},
      {"spread", "standard deviation over agents of the belief mean"},
      {"share_right", "share of agents who are right"},
      {"mean", "belief mean"},
      {"sd", "belief standard deviation"},
      {"credence", "credence in the hypothesis"},
      {"observed", "this step's observation"},
      {"choice", "arm chosen, or -1 for the known option or none"},
  };
  const auto found = meanings.find(variable);
  return found == meanings.end() ? "belief parameter " + variable : found->second;
}

h5::Dataset add_steps(const h5::Group& group, const Schedule& schedule) {
  h5::Dataset scale = group.add_coordinate("step", Type::int64, schedule.rows(), "step");
  constexpr std::uint64_t piece = 1 << 16;
  for (std::uint64_t first = 0; first < schedule.rows(); first += piece) {
    const Block rows{first, std::min(first + piece, schedule.rows())};
    std::vector<std::uint64_t> steps;
    for (auto row = rows.first; row < rows.last; ++row) steps.push_back(schedule.step_of(row));
    scale.write({rows}, steps.data());
  }
  return scale;
}

template <class Item, class Projection>
auto mapped(const std::vector<Item>& items, Projection project) {
  std::vector<std::invoke_result_t<Projection, const Item&>> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(project(item));
  return values;
}

void add_flags(const h5::Group& group, const std::string& name, const h5::Dataset& condition,
               const std::string& long_name, const std::vector<std::int64_t>& flags) {
  const h5::Dataset variable = group.add_variable(name, Type::int8, {&condition}, long_name);
  variable.set("dtype", std::string("bool"));  // as xarray marks them
  variable.write(flags);
}

void add_column(const h5::File& file, const Column& column, const h5::Dataset& condition) {
  const auto add = [&](Type type) {
    return file.add_variable(column.name, type, {&condition}, column.name);
  };
  if (const auto* flags = std::get_if<std::vector<bool>>(&column.values)) {
    add_flags(file, column.name, condition, column.name, {flags->begin(), flags->end()});
  } else if (const auto* wholes = std::get_if<std::vector<std::int64_t>>(&column.values)) {
    add(Type::int64).write(*wholes);
  } else if (const auto* reals = std::get_if<std::vector<double>>(&column.values)) {
    add(Type::float64).write(*reals);
  } else {
    add(Type::text).write(std::get<std::vector<std::string>>(column.values));
  }
}

void add_conditions(const h5::File& file, const ResultPlan& plan, const h5::Dataset& condition) {
  std::vector<std::string> names, axes;
  for (const Column& column : plan.columns) {
    add_column(file, column, condition);
    names.push_back(column.name);
    if (column.is_axis) axes.push_back(column.name);
  }
  file.set("axes", fmt::to_string(fmt::join(axes, "\n")));
  file.set("columns", fmt::to_string(fmt::join(names, "\n")));
  std::erase_if(names, [](const std::string& name) { return name.find(' ') != std::string::npos; });
  if (!names.empty()) file.set("coordinates", fmt::to_string(fmt::join(names, " ")));
  file.add_variable("truth", Type::float64, {&condition}, "true bias, rate or mean")
      .write(mapped(plan.conditions, [](const ConditionPlan& c) { return c.truth; }));
  add_flags(file, "stop", condition, "whether replicates stop once their outcome is final",
            mapped(plan.conditions, [](const ConditionPlan& c) { return std::int64_t{c.stops}; }));
}

void add_series(const h5::Group& group, const h5::Dimensions& dimensions) {
  for (const char* name : series_names) {
    group.add_variable(name, Type::float64, dimensions, meaning(name));
  }
}

void add_metrics(const h5::Group& group, const h5::Dimensions& dimensions) {
  for (const auto& [name, long_name] : measure_names) {
    group.add_variable(name, Type::float64, dimensions, long_name);
  }
  std::vector<std::string> names;
  names.reserve(measure_names.size());
  for (const MeasureName& measure : measure_names) names.emplace_back(measure.name);
  group
      .add_variable("estimated", Type::int32, dimensions,
                    "a bit for each measure that is estimated")
      .set("bits", fmt::to_string(fmt::join(names, " ")));
}

h5::Dataset add_names(const h5::Group& group, const ConditionPlan& condition) {
  const bool integers = condition.names->are_integers();
  h5::Dataset scale = group.add_coordinate("agent", integers ? Type::int64 : Type::text,
                                           condition.agents, "agent's name");
  if (integers) return scale;  // there may be too many for one rank, so all ranks write them later
  std::vector<std::string> names;
  for (std::uint64_t place = 0; place < condition.agents; ++place) {
    names.push_back(condition.names->text(condition.agent_at(place)));
  }
  scale.write(names);
  return scale;
}

void add_edges(const h5::Group& group, const ConditionPlan& condition) {
  const h5::Dataset edge = group.add_dimension("edge", condition.edge_starts.back());
  group.add_variable("source", Type::int32, {&edge}, "position of the agent who is heard");
  group.add_variable("target", Type::int32, {&edge}, "position of the agent who listens");
  condition.weighted ? group.add_variable("weight", Type::float64, {&edge}, "edge weight")
                     : group.add_constant("weight", Type::float64, {&edge}, "edge weight", 1);
  if (condition.redraws) {
    group.add_variable("edge_trajectory", Type::int32, {&edge}, "trajectory that has the edge");
  }
}

void add_variables(const h5::Group& group, const ConditionPlan& condition,
                   const h5::Dimensions& leading) {
  std::vector<h5::Dataset> trailing;
  if (condition.arms > 0) trailing.push_back(group.add_index("arm", condition.arms, "arm"));
  if (!condition.hypotheses.empty()) {
    trailing.push_back(group.add_coordinate("hypothesis", Type::float64,
                                            condition.hypotheses.size(), "hypothesis"));
    trailing.back().write(condition.hypotheses);
  }
  for (const VariablePlan& variable : condition.variables) {
    h5::Dimensions dimensions = leading;
    for (std::size_t d = 0; d < variable.shape.size(); ++d) dimensions.push_back(&trailing[d]);
    group.add_variable(variable.name, Type::float64, dimensions, meaning(variable.name));
  }
}

// Each group has its own scales: a shared one goes quadratic, and then fails, past 1,000 groups.
void add_agents(const h5::Group& group, const ResultPlan& plan, const ConditionPlan& condition) {
  const h5::Dataset trajectory = group.add_index("trajectory", plan.trajectories, "replicate");
  const h5::Dataset step = add_steps(group, plan.schedule), agent = add_names(group, condition);
  group.set("directed", std::int64_t{condition.directed});
  add_variables(group, condition, {&trajectory, &step, &agent});
  const h5::Dimensions each{&trajectory, &agent};
  group.add_variable("degree", Type::int32, each, "number of listeners");
  const bool grouped = !condition.groups.empty();
  const h5::Dataset groups = grouped ? group.add_variable("group", Type::int8, each, "group")
                                     : group.add_constant("group", Type::int8, each, "group", 0);
  groups.set("names", grouped ? fmt::to_string(fmt::join(condition.groups, "\n")) : "rest");
  if (!condition.edge_starts.empty()) add_edges(group, condition);
}

}  // namespace

void lay_out_result(const h5::File& file, const ResultPlan& plan) {
  file.set("format", std::string("credence"));
  file.set("format_version", format_version);
  for (const auto& [name, text] : plan.attributes) file.set(name, text);
  const h5::Dataset condition = file.add_index("condition", plan.conditions.size(), "condition");
  const h5::Dataset replicate = file.add_index("replicate", plan.replicates, "replicate");
  const h5::Dataset step = add_steps(file, plan.schedule);
  add_conditions(file, plan, condition);
  add_series(file, {&condition, &replicate, &step});
  file.add_variable("outcome", Type::int8, {&condition, &replicate},
                    "outcome: 0 undecided, 1 correct, 2 wrong, 3 polarized");
  file.add_variable("last_step", Type::int64, {&condition, &replicate}, "last step run");
  if (!plan.groups.empty()) {
    const h5::Group groups = file.add_group("groups");
    for (const std::string& name : plan.groups) {
      add_series(groups.add_group(name), {&condition, &replicate, &step});
    }
  }
  if (plan.metrics) add_metrics(file.add_group("metrics"), {&condition, &replicate});
  if (plan.trajectories == 0) return;
  const h5::Group agents = file.add_group("agents");
  for (std::size_t c = 0; c < plan.conditions.size(); ++c) {
    add_agents(agents.add_group(std::to_string(c)), plan, plan.conditions[c]);
  }
}

}  // namespace credence
