// A short cut for Zollman's model, the field's commonest: one arm against a known payoff, two
// hypotheses, shared evidence, and a stop that is tested after every step.
//
// A belief is then one log-odds, and choosing and judging compare it with a number. A few dozen
// replicates at a time take many steps in the first-level cache. One that stops no longer
// experiments, and so keeps its state until the batch comes to look at it.
#pragma once

#include "engine/state.hpp"

namespace credence {

class Bandit;

/// A replicate that has met its stop.
struct Ending {
  std::size_t lane;
  std::uint32_t step;
};

class Settling {
 public:
  /// Whether the batch is of that model, with every agent alike but for its prior.
  static bool applies(State& state, const Plan& plan);

  explicit Settling(State& state);

  /// Takes the watched lanes to step `last`, or to their stop. Lists those in the order of steps.
  std::vector<Ending> advance(std::uint32_t last);

 private:
  void load(std::span<const std::size_t> lanes);
  void store(std::span<const std::size_t> lanes);
  void experiment(std::uint32_t step, bool is_first);
  bool learn_and_judge();

  State& state_;
  const Layout& layout_;
  const Bandit& bandit_;
  double *high_, *low_;  // the batch's log-credences in the true hypothesis, and in the other
  Vector2 high_weights_, low_weights_;
  double worth_trying_, right_;  // the log-odds above which an agent experiments, and is right

  // The replicates in hand, side by side as in a batch of `wiring_.width` lanes.
  Inbox::Wiring wiring_;
  std::vector<std::uint32_t> sources_;
  BigVector<std::uint32_t> replicates_, numbers_, words_;
  BigVector<double> log_odds_, messages_, sums_;
  BigVector<double> bars_, lowest_, highest_;  // by lane; a bar of infinity marks one that stopped
};

}  // namespace credence
