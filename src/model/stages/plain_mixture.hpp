// `linear` on a grid, with the credences kept as plain numbers from step to step.
//
// A mixture of log-credences costs an `exp` and a `log` for each hypothesis, agent and step. These
// stages learn and mix plain credences instead, and bring the belief up to date only when it is
// looked at. A credence that comes near to underflow goes on as a logarithm, so none is ever lost.
#pragma once

#include "model/model.hpp"

namespace credence {

/// Puts them in place of the rule's own stages, unless some other stage changes beliefs too.
void keep_plain_credences(Setup& setup, Model& model);

}  // namespace credence
