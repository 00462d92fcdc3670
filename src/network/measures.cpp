#include "network/measures.hpp"

#include <algorithm>

#include "network/connectivity.hpp"
#include "network/measures/assortativity.hpp"
#include "network/measures/costly.hpp"

namespace credence {
namespace {

struct Degrees {
  Measured largest;
  Measured gini;
};

Degrees measure_degrees(const Network& network) {
  const Agent agents = network.agents();
  std::vector<Agent> with_degree;
  for (const Agent degree : count_listeners(network, Ranks())) {
    if (degree >= with_degree.size()) with_degree.resize(degree + 1);
    ++with_degree[degree];
  }
  // Each step up in degree adds 1 to the difference of every pair that it separates.
  double differences = 0, below = 0;
  for (const Agent count : with_degree) {
    below += count;
    differences += below * (agents - below);
  }
  return {
      {double(with_degree.size() - 1)},
      network.arcs() > 0 ? Measured{differences / agents / double(network.arcs())} : Measured{}};
}

struct Structure {
  Agent components;
  Degrees degrees;
  Measured clustering;
  Distances distances;
  Mixing mixing;
};

Structure complete_structure(Agent agents) {
  const auto unless_alone = [=](double value) { return agents > 1 ? Measured{value} : Measured{}; };
  return {.components = 1,
          .degrees = {{agents - 1.0}, unless_alone(0)},
          .clustering = {agents > 2 ? 1.0 : 0.0},
          .distances = {unless_alone(1), unless_alone(1)},
          .mixing = {unless_alone(1), {double(agents)}}};
}

Structure structure_of(const Network& network) {
  if (network.agents() == 1 || network.is_complete()) return complete_structure(network.agents());
  const Agent components = count_components(network);
  const auto mixing = network.directed() ? directed_mixing : undirected_mixing;
  return {.components = components,
          .degrees = measure_degrees(network),
          .clustering = mean_clustering(network),
          .distances = measure_distances(network),
          .mixing = components == 1 ? mixing(network) : Mixing{.spectral_gap = {0}}};
}

Measured trait_assortativity(const Network& network, const Traits& traits) {
  if (!traits.numbers.empty()) return {assortativity(network, traits.numbers)};
  if (!traits.categories.empty()) return {category_assortativity(network, traits.categories)};
  return {};
}

struct Division {
  Measured modularity;
  Measured communities;
};

Division measure_division(const Network& network, std::span<const Agent> categories) {
  if (!categories.empty()) {
    Agent count = 0;
    for (const Agent own : categories)
      count = own == no_category ? count : std::max(count, own + 1);
    return {{modularity(network, categories)}, {double(count)}};
  }
  if (network.is_complete()) return {network.agents() > 1 ? Measured{0} : Measured{}, {1}};
  const Communities found = find_communities(network);
  return {{modularity(network, found.of), found.cut_short}, {double(found.count), found.cut_short}};
}

}  // namespace

Measures measure(const Network& network, const Traits& traits) {
  const Division division = measure_division(network, traits.categories);
  const double agents = network.agents(), arcs = double(network.arcs());
  const auto [components, degrees, clustering, distances, mixing] = structure_of(network);
  const std::array<Measured, measure_names.size()> all{{
      {agents},
      {network.directed() ? arcs : arcs / 2},
      {network.directed() ? 1.0 : 0.0},
      {network.weighted() ? 1.0 : 0.0},
      {double(components)},
      {arcs / agents},
      degrees.largest,
      agents > 1 ? Measured{arcs / (agents * (agents - 1))} : Measured{},
      clustering,
      distances.mean,
      distances.diameter,
      degrees.gini,
      mixing.spectral_gap,
      mixing.effective_agents,
      {degree_assortativity(network)},
      trait_assortativity(network, traits),
      division.modularity,
      division.communities,
  }};
  Measures measures{};
  std::ranges::transform(all, measures.values.begin(), &Measured::value);
  std::ranges::transform(all, measures.estimated.begin(), &Measured::estimated);
  return measures;
}

}  // namespace credence
