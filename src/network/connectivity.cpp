#include "network/connectivity.hpp"

#include <boost/pending/disjoint_sets.hpp>
// The sets do not compile after these, which declare another `get`.
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/strong_components.hpp>

#include "network/graph.hpp"

namespace credence {

Agent count_components(const Network& network) {
  if (!network.has_rows()) return 1;
  Agent components = network.agents();
  boost::disjoint_sets_with_storage<> sets(components);
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    for (const Agent source : network.sources(agent)) {
      if (source > agent && !network.directed()) break;
      const std::size_t own = sets.find_set(std::size_t{agent}),
                        other = sets.find_set(std::size_t{source});
      if (own == other) continue;
      sets.link(own, other);
      --components;
    }
  }
  return components;
}

StrongComponents find_strong_components(const Network& network) {
  std::vector<Agent> of(network.agents());
  std::vector<bool> open(boost::strong_components(graph_of(network), of.data()));
  for (Agent agent = 0; agent < network.agents(); ++agent) {
    for (const Agent source : network.sources(agent)) {
      if (of[source] != of[agent]) open[of[agent]] = true;
    }
  }
  std::vector<Agent> closed;
  for (Agent component = 0; component < open.size(); ++component) {
    if (!open[component]) closed.push_back(component);
  }
  return {std::move(of), std::move(closed)};
}

std::vector<Agent> distances_to(const Network& network, Agent target) {
  std::vector<Agent> distances(network.agents());
  const auto record = boost::record_distances(distances.data(), boost::on_tree_edge());
  boost::breadth_first_search(graph_of(network), target,
                              boost::visitor(boost::make_bfs_visitor(record)));
  return distances;
}

}  // namespace credence
