// Takes replicates across an event: from a batch with one model to a batch with the next.
//
// Saved fields carry over by name, and a link's values follow its two ends into another network.
// What is new starts as it would at step 0, but from the beliefs of the moment. All other fields
// are made anew from the priors.
#pragma once

#include "engine/batch.hpp"

namespace credence {

/// Collective over their team. The batches have the same replicates, and `to` has not been started.
void hand_over(Batch& from, Batch& to);

}  // namespace credence
