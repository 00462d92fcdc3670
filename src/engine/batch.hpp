// Some replicates of one shape, which take their steps in lockstep.
//
// On a network that is split over ranks, whatever can communicate is collective.
#pragma once

#include "engine/census.hpp"
#include "engine/meetings.hpp"
#include "engine/settling.hpp"

namespace credence {

class Batch {
 public:
  /// `recorded` are the fields that `report` will need. Follow it with `start`, or with `restart`
  /// and a `load` of every lane.
  Batch(std::vector<Replicate> replicates, const std::vector<Field>& recorded);

  const Layout& layout() const { return *layout_; }
  const Plan& plan() const { return plan_; }
  State& state() { return state_; }
  Census& census() { return census_; }
  std::uint32_t step() const { return state_.step; }

  /// Sets the priors.
  void start();
  void restart(std::uint32_t step);
  /// Gives all memories their start values, for the beliefs as they are now.
  void start_memories() { run(plan_.start_memories); }
  /// A census, or `report`, may only follow a step that `is_recorded`, or any if replicates can
  /// stop.
  void advance(std::uint32_t steps, bool is_recorded);
  /// For a model that stops: takes at least one of the steps up to `last`, and lists the watched
  /// lanes that have ended, in the order of their steps. They hold the state that they ended in.
  std::vector<Ending> advance_to_stops(std::uint32_t last, bool is_recorded);
  /// Whether lanes that are no longer watched still cost time in the steps between records.
  bool steps_every_lane() const { return !settling_; }

  /// A variable for each cell: one column, or one for each hypothesis.
  ColumnStore report(const Variable& variable, std::size_t arm);

  /// A lane's saved fields, which with the step are all that its replicate needs to go on.
  std::vector<double> save(std::size_t lane);
  void load(std::size_t lane, std::span<const double> values);

 private:
  Stages watching_stages();
  void run(std::span<const Pass> passes);
  void take_step(const Passes& passes);
  std::vector<std::size_t> stopping_lanes();

  std::unique_ptr<Layout> layout_;
  std::vector<Field> saved_;
  ColumnStore largest_obstacles_;  // by lane, in the last step
  Plan plan_;
  State state_;
  Census census_;
  std::unique_ptr<LinkKeeper> link_keeper_;
  std::optional<Meetings> meetings_;
  std::optional<Settling> settling_;
};

}  // namespace credence
