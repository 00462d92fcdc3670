// Streams the per-agent variables of some replicates to the result file.
//
// On a split network, values first go to the rank that owns their place in the file, since
// contiguous writes are a hundred times faster than scattered ones.
#pragma once

#include "engine/batch.hpp"
#include "store/writer.hpp"

namespace credence {

class TrajectoryRecorder {
 public:
  /// Collective, like `add_record` and `finish`. From record number `first_record` on.
  TrajectoryRecorder(const ResultPlan& plan, const std::vector<Replicate>& replicates,
                     std::uint64_t first_record, Writer& writer);

  /// From now on the replicates have these models and shards. A variable that they lack is NaN.
  void follow(const std::vector<Replicate>& replicates);
  /// Those that its variables read.
  const std::vector<Field>& fields() const { return fields_; }
  /// For the replicates in these lanes.
  void add_record(Batch& batch, std::span<const std::size_t> lanes);
  /// Fills the records that these replicates will not reach with their present state.
  void finish(Batch& batch, std::span<const std::size_t> lanes);
  /// Fills them with NaN.
  void fail(std::size_t index);
  /// Writes what is buffered.
  void flush();

 private:
  struct Buffer {
    Interval records;
    std::vector<double> values;
  };

  struct Track {
    std::uint64_t condition, number;
    Interval places;  // this rank's share of the recorded agents
    Shard::Collector collector;
    std::vector<Buffer> buffers;  // by variable
  };

  void append(Track& track, std::size_t variable, std::vector<double> record);
  void fill(Track& track, std::size_t variable, double value);
  void fill(Track& track, std::size_t variable, const std::vector<double>& record);
  void write(Track& track, std::size_t variable);

  const ResultPlan& plan_;
  const std::vector<VariablePlan>& variables_;
  Writer& writer_;
  std::vector<Field> fields_;
  std::map<std::size_t, Track> tracks_;  // by index, of those that have not ended
};

}  // namespace credence
