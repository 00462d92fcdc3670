#include "store/old_result.hpp"

#include <algorithm>

#include "network/measures.hpp"
#include "store/version1.hpp"

namespace credence {
namespace {

constexpr std::uint64_t most_copied_at_once = 1 << 15;  // which stays in the cache

std::uint64_t length_of(const h5::Dataset& dataset) { return dataset.extent()[0].last; }

// HDF5 takes a missing folder on the way for an error.
bool has_path(const h5::File& file, const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return (slash == std::string::npos || has_path(file, path.substr(0, slash))) && file.has(path);
}

Schedule stored_schedule(const h5::Dataset& steps) {
  const std::uint64_t records = length_of(steps);
  const auto step_of = [&](std::uint64_t record) {
    return steps.read<std::uint64_t>({{record, record + 1}})[0];
  };
  return records == 1 ? Schedule() : Schedule{step_of(records - 1), step_of(1)};
}

bool is_figure(const DatasetPlan& dataset, const ResultPlan& plan) {
  const std::string name = dataset.path.substr(dataset.path.rfind('/') + 1);
  return std::ranges::count(plan.figures, name, &FigurePlan::name) > 0 &&
         (name == dataset.path || dataset.path.starts_with("groups/"));
}

bool is_metric_of_first_network(const std::string& path) {
  for (const auto& [name, meaning] : measure_names) {
    if (path == ResultPlan::metric_path(std::string(name))) return true;
  }
  return path == ResultPlan::metric_path("estimated") ||
         path == ResultPlan::metric_path("belief_assortativity");
}

class ValueCopier {
 public:
  ValueCopier(OldResult& old, const ResultPlan& plan, Writer& writer)
      : old_(old), plan_(plan), writer_(writer), first_gap_(old.first_gap(plan.schedule)) {}

  void copy(const Carried& carried, const Region& region) {
    const h5::Dataset* source = old_.find(old_path(carried, region.path));
    if (!source || (old_.version() == 1 && is_verdict_of_version_1(region.path))) {
      const double value = stand_in(carried, region.path);
      return writer_.write<double>(region, std::vector(h5::volume(region.box), value));
    }
    if (region.dimensions[0] == Dimension::agent) {  // names may have more digits than a double
      return writer_.write<std::int64_t>(region, source->read<std::int64_t>(region.box));
    }
    if (region.dimensions[0] == Dimension::state) {
      return writer_.write<double>(region, read_states(*source, carried, region.box[0]));
    }
    h5::Box box = region.box;
    if (region.dimensions[0] == Dimension::condition) {
      box[0] = {carried.old_condition, carried.old_condition + 1};
    }
    const std::size_t along =
        std::ranges::find(region.dimensions, Dimension::step) - region.dimensions.begin();
    writer_.write<double>(
        region, along < box.size() ? read_records(*source, box, along) : source->read<double>(box));
  }

 private:
  static std::string old_path(const Carried& carried, const std::string& path) {
    if (!path.starts_with("agents/")) return path;
    const std::size_t prefix = ResultPlan::agents_path(carried.condition, "").size();
    return ResultPlan::agents_path(carried.old_condition, path.substr(prefix));
  }

  // For a dataset that the old result lacks.
  double stand_in(const Carried& carried, const std::string& path) const {
    if (path == ResultPlan::moving_truth) {  // it stood still
      const Interval condition{carried.old_condition, carried.old_condition + 1};
      return old_.find("truth")->read<double>({condition})[0];
    }
    if (path == "failed" || path == ResultPlan::state_sizes) return 0;
    return path == "outcome" || path.ends_with("/outcome") ? -1 : std::nan("");
  }

  // Only a replicate that has stopped is copied past the first gap.
  std::uint64_t old_record(std::uint64_t record) const {
    const std::uint64_t step = plan_.schedule.step_of(record);
    return old_.schedule().records_through(step < first_gap_ ? step : old_.schedule().steps) - 1;
  }

  // The dimension `along` of the box is in records of the new result.
  std::vector<double> read_records(const h5::Dataset& source, h5::Box box,
                                   std::size_t along) const {
    const Interval records = box[along];
    const std::uint64_t each = h5::volume({box.begin() + std::ptrdiff_t(along) + 1, box.end()});
    const std::uint64_t rows = h5::volume(box) / (records.size() * each);
    std::vector<double> values(h5::volume(box));
    for (std::uint64_t first = records.first, next = first; first < records.last; first = next) {
      // Either the old records follow each other, or one of them is repeated.
      const std::uint64_t start = old_record(first);
      const std::uint64_t pace = plan_.schedule.step_of(first) < first_gap_ ? 1 : 0;
      while (next < records.last && old_record(next) == start + pace * (next - first)) ++next;
      box[along] = {start, old_record(next - 1) + 1};
      std::vector<double> stored = source.read<double>(box);
      if (stored.size() == values.size()) return stored;
      for (std::uint64_t row = 0; row < rows; ++row) {
        for (std::uint64_t record = first; record < next; ++record) {
          const std::uint64_t from = row * box[along].size() + pace * (record - first);
          const std::uint64_t to = row * records.size() + record - records.first;
          std::copy_n(&stored[from * each], each, &values[to * each]);
        }
      }
    }
    return values;
  }

  // The room for a state differs where other replicates have networks with more links.
  std::vector<double> read_states(const h5::Dataset& source, const Carried& carried,
                                  Interval wanted) const {
    const ConditionPlan& condition = plan_.conditions[carried.condition];
    const std::uint64_t room = condition.state_room,
                        old_room = old_.state_room(carried.old_condition);
    std::vector<double> values(wanted.size(), std::nan(""));
    for (std::uint64_t at = wanted.first; at < wanted.last;) {
      const std::uint64_t replicate = (at - condition.state_start) / room;
      const std::uint64_t within = (at - condition.state_start) % room;
      const std::uint64_t from = old_.state_offset(carried.old_condition, replicate) + within;
      if (room == old_room) return source.read<double>({{from, from + wanted.size()}});
      const std::uint64_t count = std::min(room - within, wanted.last - at);
      if (within < old_room) {
        const Interval stored{from, from + std::min(count, old_room - within)};
        std::ranges::copy(source.read<double>({stored}), &values[at - wanted.first]);
      }
      at += count;
    }
    return values;
  }

  OldResult& old_;
  const ResultPlan& plan_;
  Writer& writer_;
  std::uint64_t first_gap_;
};

}  // namespace

OldResult::OldResult(const std::filesystem::path& path)
    : file_(h5::File::read(path)),
      version_(std::int64_t(file_.number("format_version"))),
      schedule_(stored_schedule(file_.dataset("step"))),
      conditions_(length_of(file_.dataset("condition"))),
      replicates_(length_of(file_.dataset("replicate"))) {
  if (const h5::Dataset* kept = find(ResultPlan::agents_path(0, "trajectory"))) {
    trajectories_ = length_of(*kept);
  }
  if (const h5::Dataset* rooms = find(ResultPlan::state_rooms)) {
    state_rooms_ = rooms->read<std::uint64_t>({{0, conditions_}});
    state_starts_ = {0};
    for (const std::uint64_t room : state_rooms_) {
      state_starts_.push_back(state_starts_.back() + replicates_ * room);
    }
  }
}

const h5::Dataset* OldResult::find(const std::string& path) {
  constexpr std::size_t most_open = 1024;  // each has a buffer
  if (open_.size() >= most_open) open_.clear();
  auto [entry, is_new] = open_.try_emplace(path);
  std::optional<h5::Dataset>& dataset = entry->second;
  if (is_new && has_path(file_, path)) dataset.emplace(file_.dataset(path));
  return dataset ? &*dataset : nullptr;
}

std::vector<std::uint64_t> OldResult::numbers(const std::string& path, std::uint64_t condition,
                                              Interval some) {
  const h5::Dataset* dataset = find(path);
  if (!dataset) return std::vector<std::uint64_t>(some.size());
  return dataset->read<std::uint64_t>({{condition, condition + 1}, some});
}

std::uint64_t OldResult::first_gap(const Schedule& wanted) const {
  for (std::uint64_t record = 0; record < wanted.records(); ++record) {
    const std::uint64_t step = wanted.step_of(record);
    if (step > schedule_.steps || (step < schedule_.steps && step % schedule_.every != 0))
      return step;
  }
  return wanted.steps + 1;
}

bool can_be_carried(const DatasetPlan& dataset, const ResultPlan& plan, std::uint64_t condition) {
  const std::string folder = ResultPlan::agents_path(condition, "");
  if (dataset.path.starts_with(folder)) {
    static const std::set<std::string> fixed{"agent",           "degree",    "group",
                                             "source",          "target",    "weight",
                                             "edge_trajectory", "edge_from", "edge_until"};
    const std::string name = dataset.path.substr(folder.size());
    return fixed.contains(name) || dataset.at_end || name.starts_with("views/") ||
           std::ranges::count(plan.conditions[condition].variables, name, &VariablePlan::name) > 0;
  }
  // Such a number is copied only for a replicate that ends at the same step in both runs.
  const bool is_final_number =
      dataset.at_end &&
      dataset.dimensions == std::vector{Dimension::condition, Dimension::replicate};
  return is_final_number || may_be_blank(dataset, plan) || is_metric_of_first_network(dataset.path);
}

bool is_written_anew(const std::vector<Dimension>& dimensions, const ConditionPlan& plan) {
  return dimensions[0] == Dimension::edge && plan.lists_networks();
}

bool may_be_blank(const DatasetPlan& dataset, const ResultPlan& plan) {
  // A figure that only other conditions have; and version 1 had no failed replicates.
  return is_figure(dataset, plan) || dataset.path == "failed" ||
         dataset.path == ResultPlan::state_values || dataset.path == ResultPlan::state_sizes;
}

void copy_values(OldResult& old, std::span<const Carried> carried, const ResultPlan& plan,
                 const Ranks& ranks, Writer& writer) {
  ValueCopier copier(old, plan, writer);
  // Ranks take turns at pieces or, if there are many, each takes neighbouring replicates whole.
  const bool are_many = carried.size() >= 64 * std::size_t(ranks.size());
  const Interval mine = Interval::share(carried.size(), are_many ? ranks : Ranks());
  std::uint64_t pieces = 0;
  for (const Carried& some : carried.subspan(mine.first, mine.size())) {
    for (Region& region : plan.regions(some.condition, some.replicates, some.step)) {
      if (is_written_anew(region.dimensions, plan.conditions[some.condition])) continue;
      for (const h5::Box& piece : h5::pieces_of(region.box, most_copied_at_once)) {
        region.box = piece;
        if (are_many || int(pieces++ % ranks.size()) == ranks.rank()) copier.copy(some, region);
      }
    }
  }
}

}  // namespace credence
