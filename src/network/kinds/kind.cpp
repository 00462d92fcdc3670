#include "network/kinds/kind.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {

Recipe read_recipe(const Setting& kind, Settings& settings) {
  static const std::vector<std::pair<std::string, Recipe (*)(Settings&)>> kinds{
      {"empty", empty_recipe},
      {"complete", complete_recipe},
      {"path", path_recipe},
      {"cycle", cycle_recipe},
      {"star", star_recipe},
      {"wheel", wheel_recipe},
      {"ring", ring_recipe},
      {"lattice", lattice_recipe},
      {"erdos-renyi", erdos_renyi_recipe},
      {"watts-strogatz", watts_strogatz_recipe},
      {"barabasi-albert", barabasi_albert_recipe},
      {"regular", regular_recipe},
      {"blocks", blocks_recipe},
  };
  std::vector<std::string> names;
  names.reserve(kinds.size());
  for (const auto& [name, read] : kinds) names.push_back(name);
  return kinds[std::ranges::find(names, kind.choice(names)) - names.begin()].second(settings);
}

Network generate(const Recipe& recipe, const RandomKey& key, std::uint32_t replicate,
                 const Ranks& ranks) {
  const Draw draw{key, replicate, ranks, Interval::share(recipe.agents, ranks)};
  std::vector<Edge> edges = recipe.edges(draw);
  if (!recipe.directed) {
    const std::vector<Edge> arrived = send_to_sources(edges, recipe.agents, draw);
    reserve_big(edges, edges.size() + arrived.size());
    edges.insert(edges.end(), arrived.begin(), arrived.end());
  }
  return build_network({recipe.agents, recipe.directed, std::move(edges)}, draw.held);
}

Agent read_agents(Settings& settings) {
  return settings.get("network.agents").count(1, most_agents);
}

Agent count_of_others(const Setting& setting, Agent least, Agent agents) {
  const Agent count = setting.count(least, most_agents);
  if (count >= agents) {
    setting.fail(fmt::format("must be less than network.agents ({}), not {}", agents, count));
  }
  return count;
}

std::vector<Edge> send_to_sources(std::span<const Edge> edges, Agent agents, const Draw& draw) {
  const int ranks = draw.ranks.size();
  if (ranks == 1) return {};
  const auto for_each_leaving = [&](auto visit) {
    for (const Edge edge : edges) {
      if (!draw.held.contains(edge.source))
        visit(edge, Interval::owner(edge.source, agents, ranks));
    }
  };
  ByRank<Edge> outgoing{{}, std::vector<std::uint64_t>(ranks)};
  for_each_leaving([&](Edge, int rank) { ++outgoing.counts[rank]; });
  std::vector<std::uint64_t> next(ranks);
  std::partial_sum(outgoing.counts.begin(), outgoing.counts.end() - 1, next.begin() + 1);
  outgoing.values = big_zeros<Edge>(next.back() + outgoing.counts.back());
  for_each_leaving([&](Edge edge, int rank) { outgoing.values[next[rank]++] = edge; });
  return draw.ranks.exchange(outgoing).values;
}

}  // namespace credence
