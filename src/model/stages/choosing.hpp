// The stages in which the agents of a bandit choose.
#pragma once

#include <credence/choice.hpp>

#include "model/stage.hpp"

namespace credence {

/// The payoff that an agent can take in place of an arm. It is minus infinity if there is none.
struct KnownOption {
  KnownOption() = default;
  explicit KnownOption(Setup& setup);
  /// What `FamilyKernels::scores` an arm must exceed to look better than `payoff`, ties aside.
  static double score_to_beat(const Family& family, double payoff);

  Parameter payoff;
  Parameter score;
};

/// The last column of `values` is the known option's, which wins any tie. `key` breaks the others.
void take_highest(const Agents& agents, Columns values, const RandomKey& key, double* chosen);
/// With this chance, puts any option at random in place of what `choices` holds.
Stage exploring(Setup& setup, Parameter chance, Field choices);

/// They write `Setup::choices`. `state` is the belief, and the fields of the choice rule.
/// A rule that hears sources hears those whose links are `up`.
Stages choosing_stages(Setup& setup, const Choice& choice, const KnownOption& known,
                       const std::vector<Field>& state, const std::optional<Weighing>& up);

}  // namespace credence
