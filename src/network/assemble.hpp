// From what a file lists to a network: the same rules of agents, direction, loops, weights and
// times for every format, on one rank or many.
#pragma once

#include "network/formats/listing.hpp"

namespace credence {

/// Collective over `listing.readers`. With `in_parts` each keeps only its share of the rows.
NetworkFile assemble(Listing listing, const FileOptions& options, bool in_parts);

/// Adds the agents that only the `table` has. The listing must have the names of all its agents.
void add_agents(Listing& listing, const InputFile& table);

/// Where no list of nodes would catch a slip: makes names that look alike, as Ann and ann do, into
/// one agent if network.spelling says so, and asks if it says nothing.
void settle_spellings(Listing& listing, const InputFile& file, const FileOptions& options);

/// Leaves only the largest weakly connected component; of equals, the one with the first agent.
void keep_largest_component(Listing& listing);

}  // namespace credence
