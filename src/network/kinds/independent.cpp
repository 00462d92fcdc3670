// The kinds whose edges are independent of each other: Erdős–Rényi, and blocks.
//
// Each agent tosses a coin for every agent before it, and in a directed network for those after it
// too.
#include <fmt/format.h>

#include <algorithm>

#include "network/kinds/kind.hpp"
#include "network/kinds/trials.hpp"

namespace credence {
namespace {

struct Blocks {
  std::vector<Agent> starts;  // of each block, and then the end of the last
  double inside;
  double between;
  bool directed = false;

  Agent agents() const { return starts.back(); }
  Agent size(std::size_t block) const { return starts[block + 1] - starts[block]; }
  std::size_t count() const { return starts.size() - 1; }

  double arcs() const {
    double within = 0;
    for (std::size_t b = 0; b < count(); ++b) within += size(b) * (size(b) - 1.0);
    const double all = agents() * (agents() - 1.0);
    return inside == between ? all * inside : within * inside + (all - within) * between;
  }

  // If m agents are expected to have no edge, about one draw in e^m is connected.
  bool connectable() const {
    double alone = 0;
    for (std::size_t b = 0; b < count(); ++b) {
      const double log_chance = math::times(size(b) - 1, math::log1p(-inside)) +
                                math::times(agents() - size(b), math::log1p(-between));
      alone += size(b) * math::exp(directed ? 2 * log_chance : log_chance);
    }
    return agents() == 1 || (arcs() > 0 && alone < 30 && (count() == 1 || between > 0));
  }

  // A network of one block and one run: all its pairs are one line of tosses.
  std::vector<Edge> in_one_line(const Draw& draw) const {
    const auto others = std::int32_t(agents() - 1),
               pairs = (others + 1) * others / (directed ? 1 : 2);
    const auto found = Trials::successes(draw.long_stream(0), pairs, Chance(inside));
    std::vector<Edge> edges(found.size());
    if (directed) {
      vectorize(edges.size(), [&, others](std::size_t i) {
        const auto agent = std::int32_t(double(found[i]) / others),
                   other = found[i] - agent * others;
        edges[i] = {Agent(other < agent ? other : other + 1), Agent(agent)};
      });
    } else {
      // Agent a's tosses start at a (a - 1) / 2.
      vectorize(edges.size(), [&](std::size_t i) {
        const auto agent = std::int32_t((1 + std::sqrt(1 + 8.0 * found[i])) / 2);
        edges[i] = {Agent(found[i] - agent * (agent - 1) / 2), Agent(agent)};
      });
    }
    if (draw.held.size() < agents()) {
      std::erase_if(edges, [&](Edge edge) { return !draw.held.contains(edge.target); });
    }
    return edges;
  }

  std::vector<Edge> operator()(const Draw& draw) const {
    if (count() == 1 && agents() <= Draw::run_length) return in_one_line(draw);
    const Chance near(inside), far(between);
    std::vector<Edge> edges;
    reserve_big(edges,
                static_cast<std::size_t>(1.1 * arcs() / agents() * double(draw.held.size())));
    draw.for_each_run(agents(), [&](Interval run) {
      Trials trials(draw.long_stream(run.first));
      auto next_block = std::ranges::upper_bound(starts, run.first);
      for (Agent agent = run.first; agent < run.last; ++agent) {
        if (agent == *next_block) ++next_block;
        const auto link = [&](Agent other) {
          if (draw.held.contains(agent)) edges.push_back({other, agent});
        };
        trials.for_each_success({0, next_block[-1]}, far, link);
        trials.for_each_success({next_block[-1], agent}, near, link);
        if (!directed) continue;
        trials.for_each_success({agent + 1, *next_block}, near, link);
        trials.for_each_success({*next_block, agents()}, far, link);
      }
    });
    return edges;
  }

  Recipe recipe() const {
    const auto uncertain = [](double chance) { return chance > 0 && chance < 1; };
    return {.agents = agents(),
            .arcs = arcs(),
            .directed = directed,
            .random = uncertain(inside) || uncertain(between),
            .connectable = connectable(),
            .edges = *this};
  }
};

double read_probability(Settings& settings, Agent agents) {
  const Setting* given = settings.one_of({"network.probability", "network.degree"});
  if (given == nullptr) {
    settings.get("network.kind").fail("erdos-renyi needs network.probability or network.degree");
  }
  if (given->key == "network.probability") return given->number(Range::probability());
  return given->number({.low = 0, .high = agents - 1.0}) / std::max(agents - 1.0, 1.0);
}

}  // namespace

Recipe erdos_renyi_recipe(Settings& settings) {
  const Agent agents = read_agents(settings);
  const double chance = read_probability(settings, agents);
  const bool directed = settings.get("network.directed", false).flag();
  return Blocks{{0, agents}, chance, chance, directed}.recipe();
}

Recipe blocks_recipe(Settings& settings) {
  const Setting& sizes = settings.get("network.sizes");
  if (sizes.items().empty()) sizes.fail("must list the size of at least one block");
  std::vector<Agent> starts{0};
  for (const Setting& size : sizes.items()) {
    starts.push_back(starts.back() + size.count(1, most_agents));
    if (starts.back() > most_agents) sizes.fail(fmt::format("must sum to {} at most", most_agents));
  }
  const double inside = settings.get("network.inside").number(Range::probability());
  const double between = settings.get("network.between").number(Range::probability());
  Recipe recipe = Blocks{starts, inside, between}.recipe();
  recipe.block_starts.assign(starts.begin(), starts.end() - 1);
  return recipe;
}

}  // namespace credence
