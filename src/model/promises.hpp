// Facts about the built-in rules, choices and worlds, from which the engine picks its short cuts
// and the judge knows what is final. A part states one by inheriting from it.
//
// They are not public, since a false one would change results without an error.
#pragma once

#include <credence/inbox.hpp>

namespace credence {

/// A rule that uses no chance and no clock, so that a step which changes nothing repeats for ever.
struct Steady {};
/// A rule that changes nothing unless someone experiments.
struct NeedsEvidence : Steady {};
/// A rule that learns the sum of the evidence that it hears, and does nothing else.
struct AddsEvidence : NeedsEvidence {};
/// A rule whose new belief and memories follow from the messages alone, whoever hears them.
struct Impartial : Steady {};
/// A rule that mixes the credences of a grid, with the messages of `RemoteMixture`.
struct MixesCredences : Impartial {};
/// A rule that visits every link even of a complete network.
struct Pairwise {};
/// A `MeanRule` that takes the weighted mean of the means, or of those within `confidence`.
struct AveragesMeans : Steady {
  std::optional<Parameter> confidence;
};

/// A rule under which agents stop listening to those who disagree, and so can be cut off for good.
class Polarizing {
 public:
  /// Messages hold a mean, and 1 or 0. Adds to `counts` for each source with a 1 that still sways
  /// the agent.
  virtual void count_swaying(const Agents& agents, const Inbox& inbox, double* counts) const = 0;

 protected:
  ~Polarizing() = default;
};

/// A rule that scales beliefs down before they overflow.
class Scaling {
 public:
  /// The saved field that is 0 for a belief which is not scaled down.
  virtual Field exponent() const = 0;
  /// The belief's columns for the record.
  virtual Columns true_belief(const Agents& agents) const = 0;
  /// Follows forgetting, which draws a belief to a prior that is not scaled. `forgotten` is each
  /// agent's share. It changes only beliefs and the rule's own fields.
  virtual void scale_back_up(const Agents& agents, const double* forgotten) const = 0;

 protected:
  ~Scaling() = default;
};

/// A choice rule whose values are the means.
struct Greedy {};
/// A choice rule that may go against beliefs, so that agents are judged by what they last chose.
struct Wilful {
  /// A saved field, in which the choosing stages leave the choice as it is before any exploration.
  Field preferred;
};

/// A world with one arm, whose experiments do not depend on beliefs.
struct Passive {};
/// A world whose counts are whole numbers, and at most the size of the experiment.
struct FlipsCoins {};

/// The part as a `Promise`; null if it does not make it.
template <class Promise, class Part>
const Promise* promised(const Part& part) {
  return dynamic_cast<const Promise*>(&part);
}

}  // namespace credence
