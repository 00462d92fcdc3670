// `outcome.choices_from`: how often agents choose a best option, exploration included.
#pragma once

#include "model/model.hpp"

namespace credence {

/// If the key is given in a bandit, adds the measure `share_best` with its review, and returns the
/// stage that counts each step's choices.
Stages count_best_choices(Assembly& setup, Model& model, const KnownOption& known);

}  // namespace credence
