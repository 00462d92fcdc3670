// The kinds that leave nothing to chance.
#include <fmt/format.h>

#include "network/kinds/kind.hpp"

namespace credence {
namespace {

// `partners(agent, link)` calls `link(other)` for each edge that the agent makes.
template <class Partners>
Recipe fixed(Agent agents, double edges, Partners partners) {
  const auto list = [=](const Draw& draw) {
    std::vector<Edge> made;
    reserve_big(made, static_cast<std::size_t>(std::ceil(edges / agents)) * draw.held.size());
    for (Agent agent = draw.held.first; agent < draw.held.last; ++agent) {
      partners(agent, [&](Agent other) { made.push_back({other, agent}); });
    }
    return made;
  };
  return {.agents = agents, .arcs = 2 * edges, .connectable = edges + 1 >= agents, .edges = list};
}

// A row of places, each linked to the one before, and with `wrap` the last to the first.
struct Line {
  Agent length;
  bool wrap;

  // Two places are linked already, and one would make a loop.
  bool closes() const { return wrap && length > 2; }
  double edges() const { return closes() || length == 0 ? length : length - 1; }

  template <class Link>
  void partners(Agent place, Link link) const {
    if (closes() && place == length - 1) link(0);
    if (place > 0) link(place - 1);
  }
};

Recipe line_recipe(Line line) {
  return fixed(line.length, line.edges(),
               [=](Agent agent, auto link) { line.partners(agent, link); });
}

}  // namespace

Recipe empty_recipe(Settings& settings) {
  return fixed(read_agents(settings), 0, [](Agent, auto) {});
}

// It lists no edges, since `Network::complete` stores none.
Recipe complete_recipe(Settings& settings) {
  const Agent agents = read_agents(settings);
  return {.agents = agents, .arcs = agents * (agents - 1.0), .in_parts = false};
}

Recipe path_recipe(Settings& settings) { return line_recipe({read_agents(settings), false}); }

Recipe cycle_recipe(Settings& settings) { return line_recipe({read_agents(settings), true}); }

Recipe star_recipe(Settings& settings) {
  const Agent agents = read_agents(settings);
  return fixed(agents, agents - 1, [](Agent agent, auto link) {
    if (agent > 0) link(0);
  });
}

Recipe wheel_recipe(Settings& settings) {
  const Line rim{read_agents(settings) - 1, true};
  return fixed(rim.length + 1, rim.length + rim.edges(), [=](Agent agent, auto link) {
    if (agent == 0) return;
    link(0);
    rim.partners(agent - 1, [&](Agent place) { link(place + 1); });
  });
}

// Each agent lists its clockwise neighbours, nearest first. The small world relies on that order.
Recipe ring_recipe(Settings& settings) {
  const Agent agents = read_agents(settings);
  const Setting& degree = settings.get("network.degree");
  const Agent count = count_of_others(degree, 0, agents);
  if (count % 2 != 0) {
    degree.fail(
        fmt::format("must be even, since half of the neighbours are on each side, not {}", count));
  }
  return fixed(agents, agents * (count / 2.0), [=](Agent agent, auto link) {
    for (Agent other = agent + 1; other <= agent + count / 2; ++other) {
      link(other < agents ? other : other - agents);
    }
  });
}

Recipe lattice_recipe(Settings& settings) {
  const Agent rows = settings.get("network.rows").count(1, most_agents);
  const Agent columns = settings.get("network.columns").count(1, most_agents / rows);
  const bool wrap = settings.get("network.wrap", false).flag();
  const Line down{rows, wrap}, across{columns, wrap};
  const double edges = down.edges() * columns + across.edges() * rows;
  return fixed(rows * columns, edges, [=](Agent agent, auto link) {
    const Agent row = agent / columns, column = agent % columns;
    down.partners(row, [&](Agent other) { link(other * columns + column); });
    across.partners(column, [&](Agent other) { link(row * columns + other); });
  });
}

}  // namespace credence
