// `social.schedule = "pairs"`: agents pool in meetings of two, one meeting after another.
//
// The stages of a meeting have the order `in_pairs`, and the engine decides who meets whom.
#pragma once

#include "model/assembly.hpp"
#include "model/stages/pooling.hpp"

namespace credence {

struct Model;

struct Pairing {
  /// Empty under the schedule `together`. Refuses a rule that cannot pool in pairs.
  static std::optional<Pairing> read(Assembly& setup, Model& model);

  /// The stages in place of the pooling's, which include the model's `formulas.listening`.
  Stages stages(Setup& setup, Model& model);

  /// An agent's weight for itself in a meeting.
  Parameter self_weight;
  /// A meeting only moves two means, which wait in the messages until all meetings are over. The
  /// engine does that itself, as the rule's `AveragesMeans` says.
  bool carries_means = false;
};

}  // namespace credence
