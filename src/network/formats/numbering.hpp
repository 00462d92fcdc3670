// Turns the integer ids of edges that are divided among ranks into agents' numbers.
#pragma once

#include "network/formats/listing.hpp"

namespace credence {

struct IdPair {
  std::int64_t source;
  std::int64_t target;
};

/// Collective over `listing.readers`. Sets the listing's agents, edges and names.
void number_agents(std::vector<IdPair> pairs, const InputFile& file, Listing& listing);

}  // namespace credence
