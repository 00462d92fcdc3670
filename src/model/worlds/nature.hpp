// What is true in a built-in world, what each group is shown of it, and how it moves.
//
// A replicate's path depends on nothing but the seed and its number, so conditions share it.
#pragma once

#include <span>

#include "model/assembly.hpp"
#include "model/stage.hpp"

namespace credence {

class Nature {
 public:
  /// `key` holds one number, or under "world.arms" one for each arm.
  Nature(Assembly& setup, const std::string& key, const Range& range);

  /// The values that the arms can have together. Without `world.switch` there is one state.
  const std::vector<std::vector<double>>& states() const { return states_; }
  const std::vector<double>& first_state() const { return states_[first_]; }
  /// What agents are shown, by state and then by arm.
  const std::vector<AgentValue>& shown() const { return shown_; }
  /// Of parameters in the order of `shown`, each agent's for this step. `arms` has its arm, and is
  /// only read if there are several.
  const double* pick(const Agents& agents, std::span<const Parameter> all,
                     const double* arms) const;

  /// Saved fields of the replicate: the number of its state, and the sum of its normal steps.
  std::optional<Field> state, drift;
  std::vector<Field> path() const;
  /// The stages that move them on by a step.
  const Stages& moving() const { return moving_; }
  /// The key that moves the truth; empty if it stays, as it does when they are 0.
  const std::string& mover() const { return mover_; }

 private:
  std::vector<double> read_state(const Setting& setting) const;
  void read_states(Settings& settings);
  void read_shown(Assembly& setup);
  Parameter read_pace(Assembly& setup, const Setting& setting, const Range& range);
  void add_switching(Assembly& setup, const Setting& chance);
  void add_drifting(Assembly& setup, const Setting& sd);

  std::string key_, mover_;
  Range range_;
  std::vector<std::vector<double>> states_;
  std::size_t first_ = 0;
  std::vector<AgentValue> shown_;
  Stages moving_;
};

}  // namespace credence
