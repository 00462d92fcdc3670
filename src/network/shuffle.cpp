#include "network/shuffle.hpp"

#include <algorithm>
#include <optional>

#include "network/edge_set.hpp"

namespace credence {
namespace {

constexpr std::uint64_t swaps_per_edge = 10;
// Some networks, such as a star, allow few swaps or none.
constexpr int most_tries_per_edge = 100;
// Stopping by the count of swaps favours the networks that allow many. Only in one this small does
// that show, so it takes all its tries.
constexpr std::size_t small_network = 256;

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

// Swaps alone cannot turn some directed triangles round, and the three agents of such a triangle
// have equally many sources. So each edge between two such agents tries one edge into its
// source, half of the time, which makes a turn as likely as its undoing.
class Triangles {
 public:
  /// The edges are in the order of their targets, which swaps and turns leave in place.
  Triangles(std::span<Edge> edges, Agent agents) : edges_(edges), starts_(agents + 1) {
    for (const Edge edge : edges) ++starts_[edge.target + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  void turn_some(EdgeSet& present, LongStream& stream) {
    for (Edge& xy : edges_) {
      const auto [x, y] = xy;
      const std::size_t degree = into(y).size();
      if (into(x).size() != degree) continue;
      const std::uint64_t pick = stream.below(2 * degree);
      if (pick >= degree) continue;
      Edge& zx = into(x)[pick];
      const Agent z = zx.source;
      if (z == y || into(z).size() != degree || !present.contains({y, z})) continue;
      if (present.contains({y, x}) || present.contains({z, y}) || present.contains({x, z}))
        continue;
      Edge& yz = *std::ranges::find(into(z), y, &Edge::source);
      for (const auto& [edge, source] : {std::pair(&xy, z), {&yz, x}, {&zx, y}}) {
        present.erase(*edge);
        edge->source = source;
        present.insert(*edge);
      }
    }
  }

 private:
  std::span<Edge> into(Agent agent) const {
    return edges_.subspan(starts_[agent], starts_[agent + 1] - starts_[agent]);
  }

  std::span<Edge> edges_;
  std::vector<std::uint64_t> starts_;
};

void swap_edges(EdgeList& list, LongStream& stream) {
  const std::size_t count = list.edges.size();
  EdgeSet present(list.agents, count, list.directed);
  for (const Edge edge : list.edges) present.insert(edge);
  std::optional<Triangles> triangles;
  if (list.directed) triangles.emplace(list.edges, list.agents);
  std::uint64_t swaps = 0;
  for (int tries = 0; tries < most_tries_per_edge; ++tries) {
    if (count > small_network && swaps >= swaps_per_edge * count) break;
    swaps += sweep(list.edges, list.directed, present, stream);
    if (triangles) triangles->turn_some(present, stream);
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
