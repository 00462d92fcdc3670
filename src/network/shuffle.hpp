// The usual null model: the same degrees, and nothing else of the structure.
#pragma once

#include "network/network.hpp"
#include "random/long_stream.hpp"

namespace credence {

/// A whole network after ten swaps of sources for each edge, without new loops or repeats. Directed
/// networks keep both degrees of every agent, and an edge keeps its weight.
Network shuffled(const Network& network, LongStream stream);

}  // namespace credence
