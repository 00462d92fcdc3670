// Streams the population series and the outcomes of some replicates to the result file.
#pragma once

#include "engine/census.hpp"
#include "store/writer.hpp"

namespace credence {

class SeriesRecorder {
 public:
  /// For ascending `replicates`, from `first_row` on. Below, a replicate is its index in that list.
  SeriesRecorder(const ResultPlan& plan, std::uint64_t condition,
                 std::vector<std::uint32_t> replicates, std::uint64_t first_row, Writer& writer);

  /// Takes a replicate's figures from a measured census.
  void update(std::size_t index, Census& census, std::size_t lane);
  /// Its latest figures are its last, and fill all later rows.
  void finish(std::size_t index, Outcome outcome, std::uint64_t step);
  /// Adds a row of everyone's latest figures.
  void add_row();
  /// Writes what is buffered, and all that remains of the finished replicates.
  void close();

 private:
  /// Calls visit(indices) for each run of consecutive replicates, or of finished ones only.
  template <class Visit>
  void for_each_run(bool finished_only, Visit visit) const;
  h5::Box box(Block indices) const;
  void flush(bool finished_only);

  const ResultPlan& plan_;
  Writer& writer_;
  std::uint64_t condition_;
  std::vector<std::uint32_t> replicates_;
  std::vector<std::string> paths_;
  std::vector<std::size_t> places_;  // by population of the census, where its series start
  std::vector<double> latest_;       // [series][replicate]
  std::vector<double> rows_;         // [row][series][replicate]
  std::uint64_t first_row_;
  std::vector<double> outcomes_, last_steps_;  // negative until finished
};

}  // namespace credence
