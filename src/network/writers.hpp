// A network as the text of each format that can be written.
#pragma once

#include "network/agent_table.hpp"

namespace credence {

struct Export {
  Network network;  // whole, and with its rows
  const Names& names;
  const AgentTable& attributes;
  std::function<void(std::string_view)> put;

  /// Calls visit(source, target, weight) for each edge and loop.
  template <class Visit>
  void for_each_edge(Visit visit) const {
    for (Agent agent = 0; agent < network.agents(); ++agent) {
      if (network.loop(agent) > 0) visit(agent, agent, network.loop(agent));
      for (std::size_t i = 0; const Agent source : network.sources(agent)) {
        const double weight = network.weighted() ? network.weights(agent)[i++] : 1;
        if (network.directed()) {
          visit(source, agent, weight);
        } else if (agent < source) {
          visit(agent, source, weight);
        }
      }
    }
  }
};

/// Each returns what the format could not hold, or nothing.
std::string write_edge_list(const Export& out);
std::string write_csv(const Export& out);
std::string write_tsv(const Export& out);
std::string write_graphml(const Export& out);
std::string write_gml(const Export& out);

}  // namespace credence
