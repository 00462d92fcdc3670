// The stages of a rule: agents send messages, absorb those that they hear, and are anchored.
#pragma once

#include <credence/rule.hpp>

#include "model/stage.hpp"

namespace credence {

/// `social.anchor` ties an agent to its prior mean, as in Friedkin and Johnsen's model.
struct Anchor {
  /// Empty if nobody is anchored.
  static std::optional<Anchor> read(Setup& setup);

  /// Notes the prior means, at the start.
  Stage dropping(Field belief) const;
  /// Pulls the beliefs, after a rule that has changed them.
  Stage holding(Field belief) const;
  void pull(const Agents& agents, double* means) const;

  Parameter strength;
  Field prior_means;
};

/// Whichever kind of message the rule sends.
void write_message(const Rule& rule, const Agents& agents, Columns message);

struct Pooling {
  /// `state` is the belief, followed by the rule's own fields.
  Pooling(Setup& setup, const Rule& rule, std::vector<Field> state);

  Stage sending(Field evidence) const;
  Stages absorbing(const std::optional<Anchor>& anchor) const;
  /// A column that is 0 for the agents whom the rule must leave alone. Null if there are none.
  const double* hearing(const Agents& agents) const;

  const Rule* rule;
  std::vector<Field> state;
  Field messages;
  /// Of a `MeanRule`, before the agents adopt them.
  Field new_means;
  /// Set it before `absorbing`, if a stage weighs the links.
  std::optional<Weighing> weighing;
  /// Set it if a stage does a `MeanRule`'s work. Two columns: the new means, and `hearing`.
  std::optional<Field> pooled;
};

}  // namespace credence
