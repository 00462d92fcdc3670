// The stages in which agents experiment and learn on their own.
#pragma once

#include <credence/world.hpp>

#include "model/stage.hpp"

namespace credence {

/// What each agent saw in this step.
struct Observation {
  /// The columns of `kept`. Without an experiment they are 0, -1 and 0.
  enum Column : std::size_t { observed, arm, size, columns };

  /// Declares the variables `observed` and `choice` too.
  explicit Observation(Setup& setup);

  /// Stands for `Agents::evidence`, which lasts only for the pass that has the experiment.
  Field evidence;
  /// The same as users see it, for later passes and the record.
  Field kept;
};

/// `state` is what the world may look at: the belief, the truth, and its own fields.
Stage observing(const World& world, const Observation& observation, const std::vector<Field>& state,
                const std::vector<Field>& own_fields);
Stage keeping(const World& world, const Observation& observation);
Stage learning(Field belief, const Observation& observation);

}  // namespace credence
