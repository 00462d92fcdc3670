// Streams the figures of some replicates' populations to the result file.
#pragma once

#include "engine/census.hpp"
#include "store/writer.hpp"

namespace credence {

class SeriesRecorder {
 public:
  /// From record number `first_record` on. Below, a replicate is its `index`.
  SeriesRecorder(const ResultPlan& plan, const std::vector<Replicate>& replicates,
                 std::uint64_t first_record, Writer& writer);

  /// From now on the census has this model's figures.
  void follow(const Model& model);
  /// Takes a lane's figures from the census.
  void update(std::size_t index, Census& census, std::size_t lane);
  /// Adds a record of everyone's latest figures.
  void add_record();
  /// These figures are the last of the replicate, and fill all later records.
  void finish(std::size_t index, Census& census, std::size_t lane, std::uint32_t last_step);
  void fail(std::size_t index, std::uint32_t step);
  /// Writes what is buffered, and all that remains of the replicates that have ended.
  void flush();

 private:
  enum class Progress { running, ended, written };

  /// Some datasets, and a value of each for each replicate.
  struct Table {
    /// Where a dataset's values are in the census. Conditions of another shape have more datasets.
    struct Origin {
      std::size_t dataset, population, figure;
    };

    std::vector<std::string> paths;
    std::vector<Origin> origins;
    std::vector<double> blank;   // by dataset
    std::vector<double> values;  // [replicate][dataset]

    double* of(std::size_t index) { return values.data() + index * paths.size(); }
    void take(std::size_t index, Census& census, std::size_t lane);
  };

  void list_figures(const Model& model);
  void end(std::size_t index, std::uint32_t last_step, bool failed);
  template <class Visit>
  void for_each_run(Progress least, Visit visit) const;
  void write_records(Progress least);

  const ResultPlan& plan_;
  Writer& writer_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ids_;  // condition and replicate
  std::vector<Progress> progress_;
  Table latest_, finals_;
  std::vector<double> records_;  // copies of `latest_.values`
  std::uint64_t first_record_;
};

}  // namespace credence
