// How `social.trust` changes the weights of a step.
#pragma once

#include <credence/inbox.hpp>

#include "model/formulas/moment.hpp"

namespace credence {

/// Copies the network's weights, or those that an outage has `left`, for measures at step 0.
Stage weighing_by_network(const std::optional<Weighing>& left, const Weighing& weighing);

/// If it `rescales`, multiplies each weight by the `trust` of its link, and makes an agent's sum to
/// 1 again. Otherwise the trust itself is the weight, for a rule that adds up its messages.
Stage trusting(const Formula& formula, Field trust, bool rescales,
               const std::optional<Weighing>& before, const Weighing& after);

}  // namespace credence
