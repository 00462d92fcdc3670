// The formulas of rewiring: which links are dropped, and what the new ones remember.
#pragma once

#include "model/formulas/vocabulary.hpp"

namespace credence {

/// Marks the links that `links.drop` picks from those that are `up`. Aggregates go by `heard`.
Stage dropping_links(Moment& moment, const Model& model, const std::optional<Weighing>& up,
                     const std::optional<Weighing>& heard);

/// Gives the memories of new links their `start`.
Stages renewing_memories(Moment& moment, const std::vector<NamedMemory>& memories);

}  // namespace credence
