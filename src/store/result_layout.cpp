// Creates the groups, dimensions and datasets of a result file. One rank does this alone, since
// strings and dimension scales cannot be written in parallel.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "store/result_plan.hpp"

namespace credence {
namespace {

using h5::Type;
using Scales = std::map<Dimension, h5::Dataset>;

h5::Dataset add_steps(const h5::Group& group, const Schedule& schedule) {
  h5::Dataset scale = group.add_coordinate("step", Type::int64, schedule.records(), "step");
  constexpr std::uint64_t piece = 1 << 16;
  for (std::uint64_t first = 0; first < schedule.records(); first += piece) {
    const Interval records{first, std::min(first + piece, schedule.records())};
    std::vector<std::uint64_t> steps;
    for (auto r = records.first; r < records.last; ++r) steps.push_back(schedule.step_of(r));
    scale.write({records}, steps.data());
  }
  return scale;
}

// Calls `add(folder, name)` for a path below `top`, whose last folder is made if need be.
template <class Add>
h5::Dataset at_path(const h5::Group& top, const std::string& path, Add add) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos) return add(top, path);
  const std::string folder = path.substr(0, slash);
  return add(top.has(folder) ? top.group(folder) : top.add_group(folder), path.substr(slash + 1));
}

void add_column(const h5::Group& top, const std::string& path, const Column::Values& values,
                const h5::Dataset& along, const std::string& meaning) {
  const auto add = [&](Type type) {
    return at_path(top, path, [&](const h5::Group& folder, const std::string& name) {
      return folder.add_variable(name, type, {&along}, meaning);
    });
  };
  if (const auto* flags = std::get_if<std::vector<bool>>(&values)) {
    const h5::Dataset variable = add(Type::int8);
    variable.set("dtype", std::string("bool"));  // as xarray marks them
    variable.write(std::vector<std::int64_t>(flags->begin(), flags->end()));
  } else if (const auto* wholes = std::get_if<std::vector<std::int64_t>>(&values)) {
    add(Type::int64).write(*wholes);
  } else if (const auto* reals = std::get_if<std::vector<double>>(&values)) {
    add(Type::float64).write(*reals);
  } else {
    add(Type::text).write(std::get<std::vector<std::string>>(values));
  }
}

void add_dataset(const h5::Group& top, const std::string& path, const DatasetPlan& plan,
                 const Scales& scales) {
  h5::Dimensions along;
  for (const Dimension dimension : plan.dimensions) along.push_back(&scales.at(dimension));
  const h5::Dataset dataset =
      at_path(top, path, [&](const h5::Group& folder, const std::string& name) {
        return plan.constant
                   ? folder.add_constant(name, plan.type, along, plan.meaning, *plan.constant)
                   : folder.add_variable(name, plan.type, along, plan.meaning);
      });
  for (const auto& [name, text] : plan.attributes) dataset.set(name, text);
}

void add_sweep(const h5::File& file, const ResultPlan& plan, const h5::Dataset& condition) {
  std::vector<std::string> names, axes;
  for (const Column& column : plan.columns) {
    add_column(file, column.name, column.values, condition, column.name);
    names.push_back(column.name);
    if (column.is_axis) axes.push_back(column.name);
  }
  file.set("axes", fmt::to_string(fmt::join(axes, "\n")));
  file.set("columns", fmt::to_string(fmt::join(names, "\n")));
  std::erase_if(names, [](const std::string& name) { return name.find(' ') != std::string::npos; });
  if (!names.empty()) file.set("coordinates", fmt::to_string(fmt::join(names, " ")));
}

h5::Dataset add_names(const h5::Group& group, const ConditionPlan& condition) {
  const bool integers = condition.names->are_integers();
  h5::Dataset scale = group.add_coordinate("agent", integers ? Type::int64 : Type::text,
                                           condition.agents, "agent's name");
  if (integers) return scale;
  std::vector<std::string> names;
  for (std::uint64_t place = 0; place < condition.agents; ++place) {
    names.push_back(condition.names->text(condition.agent_at(place)));
  }
  scale.write(names);
  return scale;
}

// Each group has its own scales: a shared one goes quadratic, and then fails, past 1,000 groups.
Scales add_scales(const h5::Group& group, const ResultPlan& plan, const ConditionPlan& condition) {
  Scales scales;
  scales.emplace(Dimension::trajectory,
                 group.add_index("trajectory", plan.trajectories, "replicate"));
  scales.emplace(Dimension::step, add_steps(group, plan.schedule));
  scales.emplace(Dimension::agent, add_names(group, condition));
  if (condition.arms > 0)
    scales.emplace(Dimension::arm, group.add_index("arm", condition.arms, "arm"));
  if (const std::size_t count = condition.hypotheses.size(); count > 0) {
    scales.emplace(Dimension::hypothesis,
                   group.add_coordinate("hypothesis", Type::float64, count, "hypothesis"));
    scales.at(Dimension::hypothesis).write(condition.hypotheses);
  }
  if (!condition.edge_starts.empty()) {
    scales.emplace(Dimension::edge, group.add_dimension("edge", condition.edge_starts.back()));
  }
  if (const auto& starts = condition.last_edge_starts; !starts.empty()) {
    scales.emplace(Dimension::last_edge, group.add_dimension("last_edge", starts.back()));
  }
  return scales;
}

// A user's name for a column may be no name for a dataset. Its `long_name` keeps the spelling.
void add_attributes(const h5::Group& group, const ConditionPlan& condition,
                    const h5::Dataset& agent) {
  std::set<std::string> taken{"agent"};
  for (const Column& column : condition.attributes) {
    std::string name = column.name;
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < 128 && !std::isalnum(c); }, '_');
    while (name.empty() || !taken.insert(name).second) name += '_';
    add_column(group, "attributes/" + name, column.values, agent, column.name);
  }
}

void add_agents(const h5::Group& group, const ResultPlan& plan, std::uint64_t index) {
  const ConditionPlan& condition = plan.conditions[index];
  group.set("directed", std::int64_t{condition.directed});
  group.set("complete", std::int64_t{condition.complete});
  if (condition.period > 0) group.set("period", std::int64_t(condition.period));
  const Scales scales = add_scales(group, plan, condition);
  const std::size_t prefix = ResultPlan::agents_path(index, "").size();
  for (const DatasetPlan& dataset : plan.agent_datasets(index)) {
    const std::string path = dataset.path.substr(prefix);
    if (path != "agent") add_dataset(group, path, dataset, scales);  // that one is a scale
  }
  add_attributes(group, condition, scales.at(Dimension::agent));
}

h5::Dataset add_state_scale(const h5::File& file, const ResultPlan& plan,
                            const h5::Dataset& condition) {
  std::vector<std::int64_t> rooms;
  rooms.reserve(plan.conditions.size());
  for (const ConditionPlan& one : plan.conditions) rooms.push_back(std::int64_t(one.state_room));
  add_column(file, ResultPlan::state_rooms, rooms, condition, "room for the state of a replicate");
  return file.add_dimension("state_value", plan.length(Dimension::state, 0));
}

}  // namespace

void lay_out_result(const h5::File& file, const ResultPlan& plan) {
  file.set("format", std::string("credence"));
  file.set("format_version", format_version);
  for (const auto& [name, text] : plan.attributes) file.set(name, text);
  Scales scales;
  scales.emplace(Dimension::condition,
                 file.add_index("condition", plan.conditions.size(), "condition"));
  scales.emplace(Dimension::replicate, file.add_index("replicate", plan.replicates, "replicate"));
  scales.emplace(Dimension::step, add_steps(file, plan.schedule));
  const h5::Dataset& condition = scales.at(Dimension::condition);
  add_sweep(file, plan, condition);
  for (const auto& [meaning, column] : plan.facts) {
    add_column(file, column.name, column.values, condition, meaning);
  }
  if (!plan.groups.empty()) {
    const h5::Group groups = file.add_group("groups");
    for (const auto& [name, is_view] : plan.groups)
      groups.add_group(name).set("view", std::int64_t{is_view});
  }
  if (plan.keeps_states) scales.emplace(Dimension::state, add_state_scale(file, plan, condition));
  for (const DatasetPlan& dataset : plan.common_datasets())
    add_dataset(file, dataset.path, dataset, scales);
  if (plan.trajectories == 0) return;
  const h5::Group agents = file.add_group("agents");
  for (std::size_t c = 0; c < plan.conditions.size(); ++c) {
    add_agents(agents.add_group(std::to_string(c)), plan, c);
  }
}

}  // namespace credence
