// Random regular networks, by the pairing of Steger and Wormald (1999).
//
// Every agent has `degree` stubs. They are paired at random, pairs that would make a loop or a
// repeat are paired again, and if only such pairs are left the draw starts over.
#include <fmt/format.h>

#include <algorithm>

#include "network/edge_set.hpp"
#include "network/kinds/kind.hpp"

namespace credence {
namespace {

class Pairing {
 public:
  Pairing(Agent agents, Agent degree)
      : agents_(agents),
        stubs_(std::size_t{agents} * degree),
        made_(agents, stubs_.size() / 2, false) {
    for (std::size_t agent = 0; agent < agents; ++agent) {
      std::fill_n(stubs_.data() + agent * degree, degree, agent);
    }
    edges_.reserve(stubs_.size() / 2);
  }

  /// False if it got stuck.
  bool run(LongStream& stream) {
    while (!stubs_.empty()) {
      if (!pair_up(stream) && is_stuck()) return false;
    }
    return true;
  }

  std::vector<Edge> edges() && { return std::move(edges_); }

  std::vector<Edge> complement() const {
    std::vector<Edge> missing;
    missing.reserve(std::size_t{agents_} * (agents_ - 1) / 2 - edges_.size());
    for (Agent agent = 0; agent < agents_; ++agent) {
      for (Agent other = 0; other < agent; ++other) {
        if (!made_.contains({other, agent})) missing.push_back({other, agent});
      }
    }
    return missing;
  }

 private:
  // Whether any edge was made.
  bool pair_up(LongStream& stream) {
    const std::size_t count = stubs_.size();
    std::size_t left = 0;
    for (std::size_t at = 0; at < count; at += 2) {
      std::swap(stubs_[at + 1], stubs_[at + 1 + stream.below(count - at - 1)]);
      const Edge edge{stubs_[at], stubs_[at + 1]};
      if (edge.source != edge.target && made_.insert(edge)) {
        edges_.push_back(edge);
      } else {
        stubs_[left++] = edge.source;
        stubs_[left++] = edge.target;
      }
    }
    stubs_.resize(left);
    return left < count;
  }

  bool is_stuck() const {
    return std::ranges::all_of(stubs_, [&](Agent a) {
      return std::ranges::all_of(stubs_, [&](Agent b) { return a == b || made_.contains({a, b}); });
    });
  }

  Agent agents_;
  std::vector<Agent> stubs_;
  EdgeSet made_;
  std::vector<Edge> edges_;
};

// A dense pairing nearly always gets stuck, so that case draws the edges to leave out.
std::vector<Edge> regular_edges(Agent agents, Agent degree, LongStream stream) {
  const Agent missing = agents - 1 - degree;
  while (true) {
    Pairing pairing(agents, std::min(degree, missing));
    if (!pairing.run(stream)) continue;
    return missing < degree ? pairing.complement() : std::move(pairing).edges();
  }
}

}  // namespace

Recipe regular_recipe(Settings& settings) {
  const Agent agents = read_agents(settings);
  const Setting& given = settings.get("network.degree");
  const Agent degree = count_of_others(given, 0, agents);
  if (agents % 2 != 0 && degree % 2 != 0) {
    given.fail(fmt::format("must be even when network.agents ({}) is odd, not {}", agents, degree));
  }
  return {
      .agents = agents,
      .arcs = double(agents) * degree,
      .random = degree > 0 && degree<agents - 1, .connectable = degree> 1 || degree == agents - 1,
      .in_parts = false,
      .edges = [=](const Draw& draw) {
        return regular_edges(agents, degree, draw.long_stream(0));
      }};
}

}  // namespace credence
