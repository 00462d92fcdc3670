// The mean of the sources' means under `social.trust`, in one pass over the links.
//
// Most models with trust need nothing else of it. The stages that write out its weights are then
// left out, since nothing reads them.
#pragma once

#include <credence/inbox.hpp>

#include "model/formulas/moment.hpp"

namespace credence {

/// Writes `Pooling::pooled`, from the `means` that sources send and the weights `before` trust.
Stage pooling_by_trust(Moment& moment, const Formula& trust, Field means, bool weighs_equally,
                       const std::optional<Weighing>& before, Field pooled);

}  // namespace credence
