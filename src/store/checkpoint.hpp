// A checkpoint: which replicates remain, and the state of those that are under way.
//
// State is stored column by column in agent order, so any number of ranks can take it up. A
// checkpoint is written under another name and then renamed, so the last one stays until its
// successor is whole.
#pragma once

#include "store/writer.hpp"

namespace credence {

/// Consecutive replicates of a condition.
struct ReplicateRange {
  std::uint64_t condition;
  Interval replicates;
};

/// Lengthens the last of the ranges, if `range` continues it.
void append(std::vector<ReplicateRange>& ranges, const ReplicateRange& range);

struct Suspended {
  std::uint64_t condition, replicate, step;
  std::uint64_t offset, size;  // of its state, which follows that of the one before
};

struct Progress {
  std::vector<ReplicateRange> unstarted;
  std::vector<Suspended> suspended;

  /// Everything else.
  std::vector<ReplicateRange> finished(std::uint64_t conditions, std::uint64_t replicates) const;
};

struct Checkpoint {
  static constexpr std::int64_t latest_version = 2;

  std::int64_t version = latest_version;  // of the file that it was read from
  std::int64_t run = 0;                   // ties it to one unfinished result file
  double seconds = 0;                     // spent on the run so far, by all its jobs
  Progress progress;
  std::uint64_t state_values = 0;
  std::uint64_t state_checksum = 0;
  std::uint64_t result_checksum = 0;  // of all that `progress` says has been written
  std::vector<Interval> layout;       // the bytes of the result that no rank writes values to
  std::uint64_t layout_checksum = 0;

  /// For a result that has just been laid out: everything is still to do.
  static Checkpoint first(const std::filesystem::path& result, const ResultPlan& plan);

  /// Throws a JobError if the file is damaged. The state is neither read nor checked.
  static Checkpoint read(const std::filesystem::path& file);
  /// Throws a JobError unless `result` is this run's, with its names, labels and settings intact.
  /// HDF5 does not check its strings, and may crash on damaged ones, so this comes before any use.
  void verify_layout(const std::filesystem::path& file, const std::filesystem::path& result) const;
  /// As `ResultPlan::regions`, for the result as it was laid out.
  using Regions = std::function<std::vector<Region>(std::uint64_t, Interval, std::uint64_t)>;
  /// Collective. Throws a JobError unless the state and the results so far match their checksums.
  void verify(const std::filesystem::path& file, const std::filesystem::path& result,
              const ResultPlan& plan, const Regions& regions, const Ranks& ranks) const;

  /// Throws a JobError unless there is room now for a successor with about this much state.
  void require_room(const std::filesystem::path& file, double state_bytes) const;
  /// Collective. `write_state` is to fill the dataset "state", on any ranks.
  void write(const std::filesystem::path& file, const Ranks& ranks,
             const std::function<void(Writer&)>& write_state);
};

/// Gives the replicates offsets that follow each other. Returns the size of all their states.
std::uint64_t line_up(std::span<Suspended> suspended);
/// Copies this rank's share of some states from the places `from` in `source` to the places `to` in
/// a checkpoint.
void copy_states(const h5::Dataset& source, std::span<const Suspended> from,
                 std::span<const Suspended> to, const Ranks& ranks, Writer& checkpoint);

}  // namespace credence
