#include "study/trajectory_record.hpp"

namespace credence {
namespace {

constexpr std::size_t most_buffered = 1 << 20;

const Variable& variable_of(const Model& model, const VariablePlan& plan) {
  static const Variable absent{
      .write = [](const Agents& agents, Columns out) { agents.fill(out[0], std::nan("")); }};
  const Variable* variable = model.registry.variable(plan.name);
  return variable ? *variable : absent;
}

/// A variable for all cells of a batch, arm by arm.
std::vector<ColumnStore> report(Batch& batch, const VariablePlan& plan) {
  std::vector<ColumnStore> by_arm(plan.by_arm ? batch.layout().model().world->arms() : 1);
  for (std::size_t arm = 0; arm < by_arm.size(); ++arm) {
    by_arm[arm] = batch.report(variable_of(batch.layout().model(), plan), arm);
  }
  return by_arm;
}

/// One replicate's record: [agent][arm][hypothesis].
std::vector<double> record_of(const Layout& layout, std::size_t lane,
                              const Shard::Collector& collector, std::vector<ColumnStore>& by_arm) {
  const std::size_t each = by_arm[0].columns().count, width = each * by_arm.size();
  std::vector<double> record, by_row(layout.rows());
  for (std::size_t c = 0; c < width; ++c) {
    const double* column = by_arm[c / each].columns()[c % each];
    for (std::size_t row = 0; row < by_row.size(); ++row)
      by_row[row] = column[row * layout.lanes() + lane];
    std::vector<double> values = collector.collect(by_row);
    if (width == 1) return values;
    record.resize(values.size() * width);
    for (std::size_t i = 0; i < values.size(); ++i) record[i * width + c] = values[i];
  }
  return record;
}

}  // namespace

TrajectoryRecorder::TrajectoryRecorder(const ResultPlan& plan,
                                       const std::vector<Replicate>& replicates,
                                       std::uint64_t first_record, Writer& writer)
    : plan_(plan), variables_(plan.conditions[replicates[0].condition].variables), writer_(writer) {
  for (const Replicate& one : replicates) {
    if (one.number >= plan.trajectories) continue;
    const ConditionPlan& condition = plan.conditions[one.condition];
    const Interval places = Interval::share(condition.agents, one.shard->ranks());
    tracks_[one.index] = {one.condition,
                          one.number,
                          places,
                          {},
                          std::vector(variables_.size(), Buffer{{first_record, first_record}})};
  }
  follow(replicates);
}

void TrajectoryRecorder::follow(const std::vector<Replicate>& replicates) {
  for (const Replicate& one : replicates) {
    if (!tracks_.contains(one.index)) continue;
    Track& track = tracks_.at(one.index);
    track.collector = one.shard->collector(track.places, plan_.conditions[one.condition].recorded);
  }
  fields_.clear();
  for (std::size_t v = 0; !tracks_.empty() && v < variables_.size(); ++v) {
    fields_ = std::move(fields_) + variable_of(*replicates[0].model, variables_[v]).reads;
  }
}

void TrajectoryRecorder::add_record(Batch& batch, std::span<const std::size_t> lanes) {
  for (std::size_t v = 0; !tracks_.empty() && v < variables_.size(); ++v) {
    std::vector<ColumnStore> values = report(batch, variables_[v]);
    for (const std::size_t lane : lanes) {
      const auto track = tracks_.find(batch.layout().replicate(lane).index);
      if (track == tracks_.end()) continue;
      append(track->second, v, record_of(batch.layout(), lane, track->second.collector, values));
    }
  }
}

void TrajectoryRecorder::finish(Batch& batch, std::span<const std::size_t> lanes) {
  std::vector<std::pair<std::size_t, Track*>> ending;
  for (const std::size_t lane : lanes) {
    const auto track = tracks_.find(batch.layout().replicate(lane).index);
    if (track != tracks_.end()) ending.emplace_back(lane, &track->second);
  }
  for (std::size_t v = 0; !ending.empty() && v < variables_.size(); ++v) {
    const std::optional<double> blank =
        variable_of(batch.layout().model(), variables_[v]).after_stop;
    std::vector<ColumnStore> values;
    for (const auto& [lane, track] : ending) {
      if (blank || track->buffers[v].records.last == plan_.schedule.records()) {
        fill(*track, v, blank.value_or(0));
        continue;
      }
      if (values.empty()) values = report(batch, variables_[v]);
      fill(*track, v, record_of(batch.layout(), lane, track->collector, values));
    }
  }
  for (const auto& [lane, track] : ending) tracks_.erase(batch.layout().replicate(lane).index);
}

void TrajectoryRecorder::fail(std::size_t index) {
  const auto track = tracks_.find(index);
  if (track == tracks_.end()) return;
  for (std::size_t v = 0; v < variables_.size(); ++v) fill(track->second, v, std::nan(""));
  tracks_.erase(track);
}

void TrajectoryRecorder::fill(Track& track, std::size_t variable, double value) {
  const auto shape = plan_.conditions[track.condition].shape_of(variables_[variable]);
  const bool is_full = track.buffers[variable].records.last == plan_.schedule.records();
  const std::uint64_t size =
      std::reduce(shape.begin(), shape.end(), track.places.size(), std::multiplies{});
  fill(track, variable, std::vector(is_full ? 0 : size, value));
}

void TrajectoryRecorder::fill(Track& track, std::size_t variable,
                              const std::vector<double>& record) {
  while (track.buffers[variable].records.last < plan_.schedule.records())
    append(track, variable, record);
  write(track, variable);
}

void TrajectoryRecorder::append(Track& track, std::size_t variable, std::vector<double> record) {
  Buffer& buffer = track.buffers[variable];
  if (++buffer.records.last == buffer.records.first + 1) {
    buffer.values = std::move(record);
  } else {
    buffer.values.insert(buffer.values.end(), record.begin(), record.end());
  }
  if (buffer.values.size() * tracks_.size() >= most_buffered) write(track, variable);
}

void TrajectoryRecorder::write(Track& track, std::size_t variable) {
  Buffer& buffer = track.buffers[variable];
  const VariablePlan& plan = variables_[variable];
  h5::Box box{{track.number, track.number + 1}, buffer.records, track.places};
  for (const std::uint64_t size : plan_.conditions[track.condition].shape_of(plan))
    box.push_back({0, size});
  writer_.write<double>({ResultPlan::agents_path(track.condition, plan.name), box}, buffer.values);
  buffer = {{buffer.records.last, buffer.records.last}};
}

void TrajectoryRecorder::flush() {
  for (auto& [index, track] : tracks_) {
    for (std::size_t v = 0; v < variables_.size(); ++v) write(track, v);
  }
}

}  // namespace credence
