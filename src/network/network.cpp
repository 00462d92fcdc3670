#include "network/network.hpp"

#include <algorithm>

namespace credence {

Network::Network(Agent agents, bool directed, Interval held, Rows rows)
    : agents_(agents),
      held_(held),
      directed_(directed),
      weighted_(!rows.weights.empty()),
      rows_(std::make_shared<const Rows>(std::move(rows))),
      starts_(rows_->starts),
      sources_(rows_->sources),
      weights_(rows_->weights),
      loops_(rows_->loops) {}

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
  const Interval held = network.held();
  std::vector<std::uint32_t> listeners(held.size());
  if (!network.directed()) {
    for (Agent a = held.first; a < held.last; ++a) listeners[a - held.first] = network.degree(a);
    return listeners;
  }
  const std::span<const Agent> sources = network.all_sources();
  if (network.is_whole()) {
    for (const Agent source : sources) ++listeners[source];
    return listeners;
  }
  ByRank<Agent> outgoing{{sources.begin(), sources.end()},
                         std::vector<std::uint64_t>(ranks.size())};
  std::ranges::sort(outgoing.values);
  for (const Agent a : sources)
    ++outgoing.counts[Interval::owner(a, network.agents(), ranks.size())];
  for (const Agent source : ranks.exchange(outgoing).values) ++listeners[source - held.first];
  return listeners;
}

}  // namespace credence
