// The step loop: some replicates of one condition, moving in lockstep.
//
// In each step every tile *speaks* (experiments, learns, sends), ghosts' messages cross between
// ranks, and every tile *listens*. On a split network all members are collective.
#pragma once

#include "engine/census.hpp"

namespace credence {

class Batch {
 public:
  /// Follow it with `start`, or with `load` of every column and `resume_at`.
  Batch(const Model& model, std::vector<Member> members);

  const Layout& layout() const { return layout_; }
  State& state() { return state_; }
  Census& census() { return census_; }
  std::uint32_t step() const { return state_.step; }

  /// Sets the priors.
  void start();
  /// With `keep_observations`, the last step's `observed` and `choice` can be reported.
  void advance(std::uint32_t steps, bool keep_observations);

  /// A recordable variable for each cell: one column, or one for each hypothesis.
  ColumnStore report(const std::string& variable, std::size_t arm);

  /// One replicate's values in a column, by row.
  std::vector<double> read_lane(const double* column, std::size_t lane) const;
  /// The columns of the state, with the step, are all that a replicate needs to go on.
  std::vector<double> save(std::size_t column, std::size_t lane) const;
  void load(std::size_t column, std::size_t lane, const std::vector<double>& by_row);
  void resume_at(std::uint32_t step) { state_.step = step; }

 private:
  void speak(std::size_t first, std::size_t size, Columns messages, bool keep_observations);
  void send(const Agents& agents, Columns message) const;
  void keep_observation(const Agents& agents, Columns kept) const;
  void deliver(Columns messages);
  void listen(std::size_t first, std::size_t size, Columns messages);
  void absorb(std::size_t first, std::size_t size, Columns messages);
  void listen_all(Columns messages);
  void report_belief(const std::string& variable, const Agents& agents, Columns out) const;

  const Model& model_;
  Layout layout_;
  State state_;
  std::size_t channels_;  // of all arms
  ColumnStore messages_;
  ColumnStore new_means_;     // see `Agents::new_means`
  ColumnStore totals_;        // on a complete network, a tile of each channel's sum
  ColumnStore consensus_;     // and a tile of the state, if the rule gives everyone the same
  ColumnStore observations_;  // `observed` and `choice`
  Census census_;
};

/// The variables that a model can record, and whether one has a value for each arm.
std::vector<std::string> recordable_variables(const Model& model);
bool is_by_arm(const std::string& variable);
/// The value of `observed` or `choice` at a step with no experiment.
double without_experiment(const std::string& variable);

}  // namespace credence
