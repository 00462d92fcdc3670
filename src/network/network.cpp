#include "network/network.hpp"

#include "network/graph.hpp"

namespace credence {

Network::Network(Agent agents, bool directed, Block held, Rows rows)
    : agents_(agents), held_(held), directed_(directed), weighted_(!rows.weights.empty()) {
  auto graph = std::make_shared<Graph>();
  // Boost has no constructor that adopts finished arrays, and a copy would double the peak.
  graph->csr.m_forward.m_rowstart = std::move(rows.starts);
  graph->csr.m_forward.m_column = std::move(rows.sources);
  graph->weights = std::move(rows.weights);
  graph->loops = std::move(rows.loops);
  starts_ = graph->csr.m_forward.m_rowstart;
  sources_ = graph->csr.m_forward.m_column;
  weights_ = graph->weights;
  loops_ = graph->loops;
  graph_ = std::move(graph);
}

Network Network::complete(Agent agents) { return Network(agents); }

std::uint64_t Network::arcs() const {
  return has_rows() ? sources_.size() : std::uint64_t{agents_} * (agents_ - 1);
}

bool Network::is_complete() const {
  return is_whole() && !weighted_ && arcs() == std::uint64_t{agents_} * (agents_ - 1);
}

Network Network::with_rows() const {
  if (has_rows()) return *this;
  Rows rows;
  rows.sources.reserve(arcs());
  for (Agent agent = 0; agent < agents_; ++agent) {
    for (Agent source = 0; source < agents_; ++source) {
      if (source != agent) rows.sources.push_back(source);
    }
    rows.starts.push_back(rows.sources.size());
  }
  return {agents_, false, held_, std::move(rows)};
}

std::vector<std::uint32_t> count_listeners(const Network& network, const Ranks& ranks) {
  const Block held = network.held();
  std::vector<std::uint32_t> listeners(held.size());
  if (!network.directed()) {
    for (Agent a = held.first; a < held.last; ++a) listeners[a - held.first] = network.degree(a);
    return listeners;
  }
  const auto& sources = network.graph().csr.m_forward.m_column;
  if (network.is_whole()) {
    for (const Agent source : sources) ++listeners[source];
    return listeners;
  }
  ByRank<Agent> outgoing{sources, std::vector<std::uint64_t>(ranks.size())};
  std::ranges::sort(outgoing.values);
  for (const Agent a : sources) ++outgoing.counts[Block::owner(a, network.agents(), ranks.size())];
  for (const Agent source : ranks.exchange(outgoing).values) ++listeners[source - held.first];
  return listeners;
}

}  // namespace credence
