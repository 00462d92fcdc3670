// The small world of Watts and Strogatz (1998).
//
// There is one lap of the ring for each distance. In a lap the agents take turns, and each may move
// its edge of that distance to anyone it is not linked to at that moment.
//
// Whether it is linked to an agent on another rank may depend on that agent's moves. So a rank
// assumes not, asks afterwards, and runs the lap again until its assumptions were all right. A turn
// depends only on earlier ones, so this ends with the very moves that a single rank makes.
#include <algorithm>

#include "network/edge_set.hpp"
#include "network/kinds/kind.hpp"
#include "network/kinds/trials.hpp"

namespace credence {
namespace {

// For each lap, the held agents that move their edge in it.
std::vector<std::vector<Agent>> choose_movers(const Draw& draw, Agent agents, Agent laps,
                                              double rewire) {
  const Chance chance(rewire);
  std::vector<std::vector<Agent>> movers(laps);
  for (auto& in_lap : movers)
    in_lap.reserve(std::size_t(1.1 * rewire * double(draw.held.size())) + 16);
  draw.for_each_run(agents, [&](Interval run) {
    Trials trials(draw.long_stream(run.first, laps));
    for (auto& in_lap : movers) {
      trials.for_each_success(run, chance, [&](Agent agent) {
        if (draw.held.contains(agent)) in_lap.push_back(agent);
      });
    }
  });
  return movers;
}

template <class Draws, class IsFree>
std::optional<Agent> choose_partner(Draws stream, Agent agents, IsFree is_free) {
  for (Agent tries = 0; tries < agents; ++tries) {
    const Agent other = stream.below(agents);
    if (is_free(other)) return other;
  }
  std::vector<Agent> free;  // few or none, after so many misses
  for (Agent other = 0; other < agents; ++other) {
    if (is_free(other)) free.push_back(other);
  }
  if (free.empty()) return std::nullopt;
  return free[stream.below(free.size())];
}

// The same moves as `Rewiring` makes, for a small or dense network on one rank.
void rewire_in_matrix(const Draw& draw, Agent agents, const std::vector<std::vector<Agent>>& movers,
                      std::span<Edge> ring) {
  const std::size_t laps = movers.size();
  LinkMatrix taken(agents, false);
  for (const Edge edge : ring) taken.insert(edge);
  for (Agent agent = 0; agent < agents; ++agent) taken.insert({agent, agent});
  std::vector<Agent> free(agents, agents - 1 - 2 * laps);
  for (Agent lap = 0; lap < laps; ++lap) {
    for (const Agent agent : movers[lap]) {
      if (free[agent] == 0) continue;
      const auto is_free = [&](Agent other) { return !taken.contains({other, agent}); };
      const bool many_tries = free[agent] < agents / 8;
      const auto partner = many_tries
                               ? choose_partner(draw.long_stream(agent, lap), agents, is_free)
                               : choose_partner(draw.stream(agent, lap), agents, is_free);
      Edge& edge = ring[agent * laps + lap];
      taken.erase(edge);
      ++free[edge.source];
      edge.source = partner.value_or(edge.source);
      taken.insert(edge);
      --free[edge.source];
    }
  }
}

class Rewiring {
 public:
  Rewiring(const Draw& draw, Agent agents, Agent laps, std::span<Edge> ring, std::size_t moves)
      : draw_(draw), agents_(agents), laps_(laps), edges_(ring), shortcuts_(agents, moves, false) {}

  void run_lap(Agent lap, std::span<const Agent> movers) {
    lap_ = lap;
    links_elsewhere_.clear();
    while (true) {
      for (const Agent agent : movers) move(agent);
      auto answers = ask_other_ranks();
      if (!draw_.ranks.any(answers != links_elsewhere_)) return;
      links_elsewhere_ = std::move(answers);
      for (const Agent agent : movers) move_back(agent);
    }
  }

 private:
  using Link = std::pair<Agent, Agent>;

  Agent& partner(Agent agent, Agent lap) const {
    return edges_[(agent - draw_.held.first) * laps_ + lap].source;
  }

  // The lap in which `agent` deals with its ring edge to `other`; `laps_` or more if it has none.
  Agent lap_of(Agent agent, Agent other) const {
    return other - agent - 1 + (other < agent ? agents_ : 0);
  }

  bool keeps_ring_edge(Agent agent, Agent other) const {
    const Agent lap = lap_of(agent, other);
    return lap < laps_ && partner(agent, lap) == other;
  }

  bool is_free(Agent agent, Agent other) {
    if (other == agent || keeps_ring_edge(agent, other)) return false;
    if (shortcuts_.contains({other, agent})) return false;
    if (draw_.held.contains(other)) return !keeps_ring_edge(other, agent);
    questions_.push_back({other, agent});
    return !std::ranges::binary_search(links_elsewhere_, Link{agent, other});
  }

  void move(Agent agent) {
    const std::optional<Agent> other =
        choose_partner(draw_.stream(agent, lap_), agents_,
                       [&](Agent candidate) { return is_free(agent, candidate); });
    if (!other) return;
    partner(agent, lap_) = *other;
    shortcuts_.insert({*other, agent});
  }

  void move_back(Agent agent) {
    Agent& other = partner(agent, lap_);
    if (lap_of(agent, other) == lap_) return;
    shortcuts_.erase({other, agent});
    other = (agent + lap_ + 1) % agents_;
  }

  // Whether the held `agent` had an edge to `mover` when it was the mover's turn in this lap.
  bool had_edge(Agent agent, Agent mover) const {
    if (agent > mover && lap_of(agent, mover) == lap_) return true;
    if (agent > mover && partner(agent, lap_) == mover) return false;
    return keeps_ring_edge(agent, mover) || shortcuts_.contains({mover, agent});
  }

  std::vector<Link> ask_other_ranks() {
    std::vector<Edge> linked;
    for (const auto [agent, mover] : send_to_sources(questions_, agents_, draw_)) {
      if (had_edge(agent, mover)) linked.push_back({mover, agent});
    }
    questions_.clear();
    std::vector<Link> answers;
    for (const auto [mover, agent] : send_to_sources(linked, agents_, draw_)) {
      answers.emplace_back(mover, agent);
    }
    std::ranges::sort(answers);
    return answers;
  }

  const Draw& draw_;
  Agent agents_;
  Agent laps_;
  Agent lap_ = 0;
  std::span<Edge> edges_;              // for each held agent, its edge of each lap
  EdgeSet shortcuts_;                  // those that have moved
  std::vector<Edge> questions_;        // from an agent elsewhere to the mover who considered it
  std::vector<Link> links_elsewhere_;  // the (mover, agent) that turned out to be linked, sorted
};

}  // namespace

Recipe watts_strogatz_recipe(Settings& settings) {
  Recipe recipe = ring_recipe(settings);
  const Agent agents = recipe.agents;
  const Agent laps = settings.get("network.degree").count(0, agents) / 2;
  const double rewire = settings.get("network.rewire").number(Range::probability());
  if (rewire == 0 || laps == 0 || recipe.is_complete()) return recipe;
  recipe.random = true;
  recipe.edges = [=, ring = recipe.edges](const Draw& draw) {
    const auto movers = choose_movers(draw, agents, laps, rewire);
    std::vector<Edge> edges = ring(draw);
    if (draw.ranks.size() == 1 && LinkMatrix::suits(agents, 2 * edges.size())) {
      rewire_in_matrix(draw, agents, movers, edges);
      return edges;
    }
    std::size_t moves = 0;
    for (const auto& in_lap : movers) moves += in_lap.size();
    Rewiring rewiring(draw, agents, laps, edges, moves);
    for (Agent lap = 0; lap < laps; ++lap) rewiring.run_lap(lap, movers[lap]);
    return edges;
  };
  return recipe;
}

}  // namespace credence
