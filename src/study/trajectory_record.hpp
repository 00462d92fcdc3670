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
  /// Collective, like `add_row` and `finish`. For the batch's members, from `first_row` on.
  TrajectoryRecorder(const ResultPlan& plan, std::uint64_t condition, const Batch& batch,
                     std::uint64_t first_row, Writer& writer);

  /// Whether the batch has to keep its observations for `add_row`.
  bool wants_observations() const;
  /// Adds a row for each live member of the batch.
  void add_row(Batch& batch);
  /// Fills the rows that the member in `lane` will not reach with its present state.
  void finish(Batch& batch, std::size_t lane);
  /// Writes what is buffered.
  void close();

 private:
  struct Buffer {
    std::uint64_t first_row = 0;
    std::uint64_t rows = 0;
    std::vector<double> values;
  };

  struct Track {
    Shard::Courier courier;
    std::vector<Buffer> buffers;  // by variable
  };

  void append(std::uint32_t replicate, std::size_t variable, std::vector<double> row);
  void flush(std::uint32_t replicate, std::size_t variable);

  const ResultPlan& plan_;
  const ConditionPlan& condition_plan_;
  Writer& writer_;
  std::uint64_t condition_;
  Block places_;                           // this rank's share of the recorded agents
  std::map<std::uint32_t, Track> tracks_;  // by replicate, of those that have not finished
};

}  // namespace credence
