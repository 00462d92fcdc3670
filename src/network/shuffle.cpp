#include "network/shuffle.hpp"

#include "network/edge_set.hpp"

namespace credence {
namespace {

constexpr std::uint64_t swaps_per_edge = 10;
// Some networks, such as a star, allow few swaps or none.
constexpr int most_tries_per_edge = 100;

EdgeList edges_of(const Network& network) {
  EdgeList list{network.agents(), network.directed()};
  reserve_big(list.edges, network.arcs() / (list.directed ? 1 : 2));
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

// Every edge tries one swap, with a random end of a random edge. Returns how many succeeded. What
// a batch of tries will touch is fetched first, since in a large network none of it is in cache.
std::uint64_t sweep(std::span<Edge> edges, bool directed, EdgeSet& present, LongStream& stream) {
  std::array<std::uint64_t, 16> ends{};
  const auto turned = [&](std::uint64_t end) {
    const Edge edge = edges[end / 2];
    return directed || end % 2 == 0 ? edge : Edge{edge.target, edge.source};
  };
  std::uint64_t swaps = 0;
  for (std::size_t first = 0; first < edges.size(); first += ends.size()) {
    const auto batch = edges.subspan(first, std::min(ends.size(), edges.size() - first));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      ends[i] = stream.below(2 * edges.size());
      __builtin_prefetch(&edges[ends[i] / 2]);
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Edge a = batch[i], b = turned(ends[i]);
      for (const Edge edge : {a, b, {a.source, b.target}, {b.source, a.target}})
        present.prefetch(edge);
    }
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Edge& other = edges[ends[i] / 2] = turned(ends[i]);
      swaps += swap_sources(batch[i], other, present) ? 1 : 0;
    }
  }
  return swaps;
}

// Stopping between sweeps, and not at the very swap that fills the count, avoids favouring the
// networks that allow many swaps.
void swap_edges(EdgeList& list, LongStream& stream) {
  const std::span<Edge> edges = list.edges;
  EdgeSet present(list.agents, edges.size(), list.directed);
  for (const Edge edge : edges) present.insert(edge);
  std::uint64_t swaps = 0;
  for (int tries = 0; tries < most_tries_per_edge && swaps < swaps_per_edge * edges.size();
       ++tries) {
    swaps += sweep(edges, list.directed, present, stream);
  }
}

}  // namespace

Network shuffled(const Network& network, LongStream stream) {
  if (network.is_complete()) return network;
  EdgeList list = edges_of(network);
  swap_edges(list, stream);
  for (Agent agent = 0; agent < list.agents; ++agent) {
    if (network.loop(agent) == 0) continue;
    list.edges.push_back({agent, agent});
    if (network.weighted()) list.weights.push_back(network.loop(agent));
  }
  return build_network(std::move(list));
}

}  // namespace credence
