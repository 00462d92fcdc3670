#include "store/result_plan.hpp"

namespace credence {
namespace {

// Of HDF5's own.
constexpr double bytes_per_dataset = 2'000, bytes_per_text = 32;

double bytes_of(h5::Type type) {
  return type == h5::Type::int8 ? 1 : type == h5::Type::int32 ? 4 : 8;
}

double bytes_of(const Column& column) {
  const auto* texts = std::get_if<std::vector<std::string>>(&column.values);
  const auto count = double(std::visit([](auto& values) { return values.size(); }, column.values));
  double bytes = bytes_per_dataset + 8 * count;
  for (std::size_t i = 0; texts && i < texts->size(); ++i) {
    bytes += bytes_per_text + double((*texts)[i].size());
  }
  return bytes;
}

double bytes_of(const ResultPlan& plan, const DatasetPlan& dataset, std::uint64_t condition) {
  double bytes = dataset.constant ? 0 : bytes_of(dataset.type);
  for (const Dimension dimension : dataset.dimensions)
    bytes *= double(plan.length(dimension, condition));
  return bytes + bytes_per_dataset;
}

// Of what is under /agents/C besides its datasets: the coordinates, names and attributes.
double label_bytes(const ResultPlan& plan, const ConditionPlan& condition) {
  double bytes = 4 * bytes_per_dataset + 8 * double(plan.schedule.records() + plan.trajectories +
                                                    condition.arms + condition.hypotheses.size());
  for (std::uint64_t a = 0; a < condition.agents && !condition.names->are_integers(); ++a) {
    bytes += 8 + bytes_per_text + double(condition.names->text(condition.agent_at(a)).size());
  }
  for (const Column& column : condition.attributes) bytes += bytes_of(column);
  return bytes;
}

// The part of a dimension that some replicates have written once `step` is done.
Interval written(const ResultPlan& plan, Dimension dimension, std::uint64_t condition,
                 Interval replicates, std::uint64_t step) {
  const ConditionPlan& one = plan.conditions[condition];
  const auto& starts = dimension == Dimension::last_edge ? one.last_edge_starts : one.edge_starts;
  const auto first_edge = [&](std::uint64_t replicate) {
    return starts[std::min<std::uint64_t>(replicate, starts.size() - 1)];
  };
  switch (dimension) {
    case Dimension::condition:
      return {condition, condition + 1};
    case Dimension::replicate:
      return replicates;
    case Dimension::trajectory:
      return {replicates.first, std::min(replicates.last, plan.trajectories)};
    case Dimension::step:
      return {0, plan.schedule.records_through(step)};
    case Dimension::edge:
    case Dimension::last_edge:
      return {first_edge(replicates.first), first_edge(replicates.last)};
    case Dimension::state:
      return plan.states_of(condition, replicates);
    default:
      return {0, plan.length(dimension, condition)};
  }
}

}  // namespace

Interval ConditionPlan::places_of(Interval some) const {
  if (recorded.empty()) return some;
  const auto place = [&](std::uint64_t agent) {
    return std::uint64_t(std::ranges::lower_bound(recorded, agent) - recorded.begin());
  };
  return {place(some.first), place(some.last)};
}

std::vector<std::uint64_t> ConditionPlan::shape_of(const VariablePlan& variable) const {
  std::vector<std::uint64_t> shape;
  if (variable.by_arm) shape.push_back(arms);
  if (variable.by_hypothesis) shape.push_back(hypotheses.size());
  return shape;
}

std::uint64_t ResultPlan::length(Dimension dimension, std::uint64_t condition) const {
  if (dimension == Dimension::state) return states_of(conditions.size() - 1, {0, replicates}).last;
  const ConditionPlan& one = conditions[condition];
  if (dimension == Dimension::last_edge) return one.last_edge_starts.back();
  const std::uint64_t edges = one.edge_starts.empty() ? 0 : one.edge_starts.back();
  return std::array{conditions.size(), replicates, schedule.records(),    trajectories,
                    one.agents,        one.arms,   one.hypotheses.size(), edges}[int(dimension)];
}

Interval ResultPlan::states_of(std::uint64_t condition, Interval some) const {
  const ConditionPlan& one = conditions[condition];
  return {one.state_start + some.first * one.state_room,
          one.state_start + some.last * one.state_room};
}

std::vector<Region> ResultPlan::regions(std::uint64_t condition, Interval some,
                                        std::uint64_t step) const {
  std::vector<Region> all;
  const auto add = [&](DatasetPlan& dataset) {
    // Replicate 0 writes what all have in common.
    const bool is_common = dataset.dimensions[0] == Dimension::agent;
    if (dataset.constant || (dataset.at_end && step < schedule.steps)) return;
    if (is_common && some.first > 0) return;
    h5::Box box;
    for (const Dimension along : dataset.dimensions)
      box.push_back(written(*this, along, condition, some, step));
    if (h5::volume(box) == 0) return;
    all.push_back({std::move(dataset.path), std::move(box), std::move(dataset.dimensions)});
  };
  for (DatasetPlan& dataset : common_datasets()) add(dataset);
  if (some.first >= trajectories) return all;
  for (DatasetPlan& dataset : agent_datasets(condition)) add(dataset);
  return all;
}

std::vector<std::string> ResultPlan::filled_paths() const {
  std::vector<std::string> paths;
  for (const DatasetPlan& dataset : common_datasets()) paths.push_back(dataset.path);
  for (std::uint64_t c = 0; c < conditions.size(); ++c) {
    for (const DatasetPlan& dataset : agent_datasets(c)) {
      if (!dataset.constant) paths.push_back(dataset.path);
    }
  }
  return paths;
}

std::vector<std::pair<double, std::string>> ResultPlan::sizes() const {
  double series = 1e5 + 8 * double(schedule.records() + replicates + conditions.size());
  double agents = 0, edges = 0, states = keeps_states ? 8 * double(conditions.size()) : 0;
  for (const auto& [name, text] : attributes) series += double(text.size());
  for (const Column& column : columns) series += bytes_of(column);
  for (const Fact& fact : facts) series += bytes_of(fact.column);
  for (const DatasetPlan& dataset : common_datasets()) {
    (dataset.dimensions[0] == Dimension::state ? states : series) += bytes_of(*this, dataset, 0);
  }
  for (std::uint64_t c = 0; c < conditions.size() && trajectories > 0; ++c) {
    agents += label_bytes(*this, conditions[c]);
    for (const DatasetPlan& dataset : agent_datasets(c)) {
      const Dimension along = dataset.dimensions[0];
      (along == Dimension::edge || along == Dimension::last_edge ? edges : agents) +=
          bytes_of(*this, dataset, c);
    }
  }
  return {{series, "raise output.every or lower replicates"},
          {agents,
           "raise output.every, or lower output.agents, output.trajectories or "
           "output.variables"},
          {edges, "set output.edges = false"},
          {states, "set output.state = false"}};
}

double ResultPlan::bytes() const {
  double total = 0;
  for (const auto& [size, remedy] : sizes()) total += size;
  return total;
}

}  // namespace credence
