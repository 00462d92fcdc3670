// How `social.speak` and `social.trust` change the weights of a step.
#pragma once

#include "model/formulas/moment.hpp"
#include "model/self_weight.hpp"

namespace credence {

/// Copies the network's weights, for measures at step 0.
Stage weighing_by_network(const Weighing& weighing);

/// Takes down the links from agents whose `speaks` is 0, and weighs those that are left.
Stage silencing(Setup& setup, const SelfWeight& self_weight, Field speaks,
                const std::optional<Weighing>& before, const Weighing& after);

/// Multiplies each weight by the `trust` of its link, and rescales an agent's to sum to 1.
void weigh_by_trust(const Agents& agents, const Formula& formula, const double* trust,
                    const std::optional<Weighing>& before, const Weighing& after);

/// Makes the trust itself the weight of each message that is heard, for a rule that adds them up.
void count_by_trust(const Agents& agents, const Formula& formula, const double* trust,
                    const std::optional<Weighing>& before, const Weighing& after);

}  // namespace credence
