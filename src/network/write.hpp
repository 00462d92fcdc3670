// Saves a network as an edge list, CSV, GraphML or GML.
#pragma once

#include "network/agent_table.hpp"

namespace credence {

/// Writes a whole network in the format that the file's name says, gzipped if that ends in ".gz".
/// The file appears only once it is complete. Returns a line for the user on what the format could
/// not hold, or nothing.
std::string write_network(const std::filesystem::path& file, const Network& network,
                          const Names& names, const AgentTable& attributes);

}  // namespace credence
