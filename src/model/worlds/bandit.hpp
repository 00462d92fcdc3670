// A bandit: each agent chooses one of several coins, or a known payoff that teaches nothing.
#pragma once

#include <credence/world.hpp>

#include "model/worlds/counts.hpp"

namespace credence {

class Bandit final : public World {
 public:
  explicit Bandit(Setup& setup);

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override;
  bool observe_packed(const Agents& agents, Columns by_arm) const override;

  /// Whether `known` pays at least as well as every arm.
  bool known_is_best() const { return known_ >= truth; }

  /// Given the belief `means` of each arm, writes 1 to `camps` where a greedy choice is sure to be
  /// a best option, -1 where it is sure not to be, and 0 where a tie leaves that to chance. Writes
  /// 0 to `active` where the agent is sure to run no experiment, and something positive elsewhere.
  void judge(const Agents& agents, std::span<const double* const> means, double* camps,
             double* active) const;

 private:
  enum class ChoiceRule { greedy, epsilon_greedy, thompson };
  static constexpr double no_arm = -1;

  /// For each agent an arm or `no_arm`, and the table to draw from.
  struct Choices {
    double* arms;
    double* tables;
  };

  void appraise(const Agents& agents, std::size_t arm, double* values) const;
  void choose(const Agents& agents, Choices choices) const;
  void break_ties(const Agents& agents, Columns values, const double* best, Choices choices) const;
  void explore(const Agents& agents, Choices choices) const;
  void take(const Agents& agents, std::size_t i, std::size_t arm, Choices choices) const;

  std::vector<double> biases_;
  double known_ = -infinity;
  ChoiceRule rule_ = ChoiceRule::greedy;
  double epsilon_ = 0;
  CountSampler sampler_;
  RandomKey tie_, exploration_;
  std::vector<RandomKey> thompson_;  // by arm
};

}  // namespace credence
