// A result that an earlier run wrote, as a source of values for a new one.
#pragma once

#include <map>

#include "store/writer.hpp"

namespace credence {

class OldResult {
 public:
  explicit OldResult(const std::filesystem::path& path);

  const h5::File& file() const { return file_; }
  std::int64_t version() const { return version_; }
  const Schedule& schedule() const { return schedule_; }
  std::uint64_t conditions() const { return conditions_; }
  std::uint64_t replicates() const { return replicates_; }
  std::uint64_t trajectories() const { return trajectories_; }

  /// Null if there is no such dataset. It lasts until the next call.
  const h5::Dataset* find(const std::string& path);
  /// A whole number for each of some replicates; 0 if there is no such dataset.
  std::vector<std::uint64_t> numbers(const std::string& path, std::uint64_t condition,
                                     Interval some);
  /// The first step that `wanted` records and this result does not; past its end if there is none.
  std::uint64_t first_gap(const Schedule& wanted) const;
  /// Where a replicate's last state is in `ResultPlan::state_values`, if those are kept.
  std::uint64_t state_offset(std::uint64_t condition, std::uint64_t replicate) const {
    return state_starts_[condition] + replicate * state_rooms_[condition];
  }
  std::uint64_t state_room(std::uint64_t condition) const { return state_rooms_[condition]; }

 private:
  h5::File file_;
  std::int64_t version_;
  Schedule schedule_;
  std::uint64_t conditions_, replicates_, trajectories_ = 0;
  std::vector<std::uint64_t> state_rooms_, state_starts_;  // by condition
  std::map<std::string, std::optional<h5::Dataset>> open_;
};

/// Some replicates whose values, up to and including `step` of the new result, an old one holds.
struct Carried {
  std::uint64_t condition, old_condition;
  Interval replicates;
  std::uint64_t step;
};

/// Whether a replicate's part of the dataset is known to be the same however many replicates and
/// steps follow. Nothing else may be copied, so a new kind of dataset is computed afresh.
bool can_be_carried(const DatasetPlan& dataset, const ResultPlan& plan, std::uint64_t condition);
/// Whether it is about the networks of events, which the old run may not have had.
bool is_written_anew(const std::vector<Dimension>& dimensions, const ConditionPlan& plan);
/// Whether an old result may lack the dataset, since it is blank for what that result can give.
bool may_be_blank(const DatasetPlan& dataset, const ResultPlan& plan);

/// Copies this rank's share of some replicates. A figure that the old result lacks is left blank,
/// and a replicate that stopped repeats its last record.
void copy_values(OldResult& old, std::span<const Carried> carried, const ResultPlan& plan,
                 const Ranks& ranks, Writer& writer);

}  // namespace credence
