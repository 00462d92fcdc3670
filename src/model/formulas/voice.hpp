// How `social.trust` changes the weights of a step.
#pragma once

#include <credence/inbox.hpp>

#include "model/formulas/moment.hpp"

namespace credence {

/// Copies the network's weights, for measures at step 0.
Stage weighing_by_network(const Weighing& weighing);

/// Multiplies each weight by the `trust` of its link, and rescales an agent's to sum to 1.
void weigh_by_trust(const Agents& agents, const Formula& formula, const double* trust,
                    const std::optional<Weighing>& before, const Weighing& after);

/// Makes the trust itself the weight of each message that is heard, for a rule that adds them up.
void count_by_trust(const Agents& agents, const Formula& formula, const double* trust,
                    const std::optional<Weighing>& before, const Weighing& after);

}  // namespace credence
