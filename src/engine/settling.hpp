// A short cut for Zollman's model, the field's commonest: one arm against a known payoff, two
// hypotheses, shared evidence, and a stop that is tested after every step.
//
// Choosing and judging each come down to comparing the log-odds with a number, so they fit into the
// loops that send and learn.
#pragma once

#include "engine/layout.hpp"
#include "model/families/grid.hpp"
#include "model/worlds/bandit.hpp"

namespace credence {

class Settling {
 public:
  /// Empty unless the batch is of that model, with every agent alike but for its prior.
  static std::optional<Settling> of(const Layout& layout, Field packed);

  /// Does the stages "choose" and "draw packed".
  void experiment(const Agents& agents) const;
  /// Does "absorb packed" and "note obstacles".
  void learn_and_judge(const Agents& agents) const;

 private:
  Settling(const Model& model, Field packed);

  const Model* model_;
  const Bandit* bandit_;
  Field packed_;
  std::size_t high_;  // the higher hypothesis, which is the true one
  Pair low_weights_, high_weights_;
  double worth_trying_, sure_;  // the log-odds above which an agent experiments, and is sure
};

}  // namespace credence
