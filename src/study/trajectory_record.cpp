#include "study/trajectory_record.hpp"

namespace credence {
namespace {

constexpr std::size_t most_buffered = 1 << 20;

/// A variable for all cells of a batch, arm by arm.
std::vector<ColumnStore> report(Batch& batch, const VariablePlan& variable, std::uint64_t arms) {
  std::vector<ColumnStore> by_arm;
  const std::size_t count = arms > 0 && is_by_arm(variable.name) ? arms : 1;
  for (std::size_t arm = 0; arm < count; ++arm) by_arm.push_back(batch.report(variable.name, arm));
  return by_arm;
}

/// One replicate's row of the file: [agent][arm][hypothesis].
std::vector<double> row_of(const Batch& batch, std::size_t lane, const Shard::Courier& courier,
                           std::vector<ColumnStore>& by_arm) {
  const std::size_t each = by_arm[0].columns().count, width = each * by_arm.size();
  std::vector<double> row;
  for (std::size_t c = 0; c < width; ++c) {
    std::vector<double> values =
        courier.collect(batch.read_lane(by_arm[c / each].columns()[c % each], lane));
    if (width == 1) return values;
    row.resize(values.size() * width);
    for (std::size_t i = 0; i < values.size(); ++i) row[i * width + c] = values[i];
  }
  return row;
}

}  // namespace

TrajectoryRecorder::TrajectoryRecorder(const ResultPlan& plan, std::uint64_t condition,
                                       const Batch& batch, std::uint64_t first_row, Writer& writer)
    : plan_(plan),
      condition_plan_(plan.conditions[condition]),
      writer_(writer),
      condition_(condition),
      places_(Block::share(condition_plan_.agents, batch.layout().shard().ranks())) {
  for (const Member& member : batch.layout().members()) {
    if (member.replicate >= plan.trajectories) continue;
    tracks_[member.replicate] = {member.shard->courier(places_, condition_plan_.recorded),
                                 std::vector(condition_plan_.variables.size(), Buffer{first_row})};
  }
}

bool TrajectoryRecorder::wants_observations() const {
  const auto of_experiment = [](const VariablePlan& one) { return !is_by_arm(one.name); };
  return !tracks_.empty() && std::ranges::any_of(condition_plan_.variables, of_experiment);
}

void TrajectoryRecorder::add_row(Batch& batch) {
  const std::vector<Member>& members = batch.layout().members();
  for (std::size_t v = 0; !tracks_.empty() && v < condition_plan_.variables.size(); ++v) {
    auto values = report(batch, condition_plan_.variables[v], condition_plan_.arms);
    for (std::size_t lane = 0; lane < members.size(); ++lane) {
      const auto track = tracks_.find(members[lane].replicate);
      if (track == tracks_.end()) continue;
      append(track->first, v, row_of(batch, lane, track->second.courier, values));
    }
  }
}

void TrajectoryRecorder::finish(Batch& batch, std::size_t lane) {
  const std::uint32_t replicate = batch.layout().member(lane).replicate;
  const auto track = tracks_.find(replicate);
  if (track == tracks_.end()) return;
  for (std::size_t v = 0; v < condition_plan_.variables.size(); ++v) {
    const VariablePlan& variable = condition_plan_.variables[v];
    const Buffer& buffer = track->second.buffers[v];
    const auto is_full = [&] { return buffer.first_row + buffer.rows == plan_.schedule.rows(); };
    std::vector<double> row;
    if (!is_full() && is_by_arm(variable.name)) {
      auto values = report(batch, variable, condition_plan_.arms);
      row = row_of(batch, lane, track->second.courier, values);
    } else if (!is_full()) {
      row.assign(places_.size(), without_experiment(variable.name));
    }
    while (!is_full()) append(replicate, v, row);
    flush(replicate, v);
  }
  tracks_.erase(track);
}

void TrajectoryRecorder::append(std::uint32_t replicate, std::size_t variable,
                                std::vector<double> row) {
  Buffer& buffer = tracks_.at(replicate).buffers[variable];
  if (buffer.rows++ == 0) {
    buffer.values = std::move(row);
  } else {
    buffer.values.insert(buffer.values.end(), row.begin(), row.end());
  }
  if (buffer.values.size() * tracks_.size() >= most_buffered) flush(replicate, variable);
}

void TrajectoryRecorder::flush(std::uint32_t replicate, std::size_t variable) {
  Buffer& buffer = tracks_.at(replicate).buffers[variable];
  const Block rows{buffer.first_row, buffer.first_row + buffer.rows};
  writer_.write<double>(ResultPlan::trajectory(condition_, condition_plan_.variables[variable],
                                               {replicate, replicate + 1}, rows, places_),
                        buffer.values);
  buffer = {rows.last};
}

void TrajectoryRecorder::close() {
  for (const auto& [replicate, track] : tracks_) {
    for (std::size_t v = 0; v < track.buffers.size(); ++v) flush(replicate, v);
  }
}

}  // namespace credence
