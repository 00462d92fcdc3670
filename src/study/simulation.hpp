// A batch of replicates from start to end: it steps them, records them, and drops those that stop.
//
// On a split network every member function is collective.
#pragma once

#include "store/checkpoint.hpp"
#include "study/network_record.hpp"
#include "study/series_record.hpp"
#include "study/study.hpp"
#include "study/trajectory_record.hpp"

namespace credence {

class Simulation {
 public:
  /// Starts some replicates from their priors.
  Simulation(Study& study, const Stretch& stretch, Writer& writer, NetworkRecorder& networks);
  /// Takes up replicates of one condition that were all suspended at the same step.
  Simulation(Study& study, std::span<const Suspended> suspended, const h5::File& checkpoint,
             Writer& writer);

  bool is_finished() const { return live_ == 0; }
  /// Steps still to go, summed over the replicates, if none stops early.
  double steps_left() const {
    return double(live_) * double(plan_.schedule.steps - batch_->step());
  }

  /// Runs `steps` steps, or fewer if it finishes. Returns how many.
  std::uint64_t advance(std::uint64_t steps);

  /// Writes out everything recorded so far, and lists the replicates that go on, without offsets.
  std::vector<Suspended> suspend();
  /// After `suspend`: writes their states one after another.
  void save(Writer& checkpoint, std::uint64_t offset) const;

 private:
  Simulation(Study& study, std::uint64_t condition, const std::vector<std::uint32_t>& replicates,
             Writer& writer);

  void open_recorders(std::uint64_t first_row);
  void close_recorders();
  void review();
  void retire(std::size_t lane);
  void repack();

  const ResultPlan& plan_;
  Writer& writer_;
  std::uint64_t condition_;
  const Model& model_;
  std::unique_ptr<Batch> batch_;
  std::size_t live_;
  std::vector<std::size_t> indices_;  // by lane, among the replicates that the recorders began with
  std::optional<SeriesRecorder> series_;  // only on the first rank of a team
  std::optional<TrajectoryRecorder> trajectories_;
};

}  // namespace credence
