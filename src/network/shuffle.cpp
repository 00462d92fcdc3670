#include "network/shuffle.hpp"

#include "network/edge_set.hpp"

namespace credence {
namespace {

constexpr std::uint64_t swaps_per_edge = 10;
// Some networks, such as a star, allow few swaps or none.
constexpr std::uint64_t most_tries_per_edge = 100;

EdgeList edges_of(const Network& network) {
  EdgeList list{network.agents(), network.directed()};
  list.edges.reserve(network.arcs() / (list.directed ? 1 : 2));
  for (Agent agent = 0; agent < list.agents; ++agent) {
    const auto sources = network.sources(agent);
    for (std::size_t s = 0; s < sources.size() && (list.directed || sources[s] < agent); ++s) {
      list.edges.push_back({sources[s], agent});
      if (network.weighted()) list.weights.push_back(network.weights(agent)[s]);
    }
  }
  return list;
}

bool swap_sources(Edge& a, Edge& b, EdgeSet& present) {
  const Edge new_a{b.source, a.target}, new_b{a.source, b.target};
  if (new_a.source == new_a.target || new_b.source == new_b.target) return false;
  if (present.contains(new_a) || present.contains(new_b)) return false;
  present.erase(a);
  present.erase(b);
  present.insert(a = new_a);
  present.insert(b = new_b);
  return true;
}

// In a sweep every edge tries one swap. Stopping only between sweeps, and not at the very swap that
// fills the count, avoids favouring the networks that allow many swaps.
void swap_edges(std::vector<Edge>& edges, bool directed, Stream& stream) {
  EdgeSet present(edges.size(), directed);
  for (const Edge edge : edges) present.insert(edge);
  const std::uint64_t wanted = swaps_per_edge * edges.size();
  for (std::uint64_t sweep = 0, swaps = 0; sweep < most_tries_per_edge && swaps < wanted; ++sweep) {
    for (Edge& edge : edges) {
      const std::uint64_t end = stream.below(2 * edges.size());
      Edge& other = edges[end / 2];
      if (!directed && end % 2 == 1) std::swap(other.source, other.target);
      swaps += swap_sources(edge, other, present) ? 1 : 0;
    }
  }
}

}  // namespace

Network shuffled(const Network& network, Stream stream) {
  if (network.is_complete()) return network;
  EdgeList list = edges_of(network);
  swap_edges(list.edges, list.directed, stream);
  for (Agent agent = 0; agent < list.agents; ++agent) {
    if (network.loop(agent) == 0) continue;
    list.edges.push_back({agent, agent});
    if (network.weighted()) list.weights.push_back(network.loop(agent));
  }
  return build_network(std::move(list));
}

}  // namespace credence
