// `belief.forget` draws a belief back towards its prior, so that old evidence fades.
#pragma once

#include "model/assembly.hpp"
#include "model/families/family_kernels.hpp"
#include "model/stages/pooling.hpp"

namespace credence {

struct Forgetting {
  /// Empty if nobody forgets.
  static std::optional<Forgetting> read(Assembly& setup);

  /// Notes the priors, at the start.
  Stage noting_priors(Field belief) const;
  Stages stages(const Pooling& pooling) const;
  Fading of(const Agents& agents) const { return {agents[share], agents[priors]}; }

  Parameter share;
  Field priors;
};

}  // namespace credence
