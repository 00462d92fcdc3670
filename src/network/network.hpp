// Who listens to whom: for each agent, its sources in ascending order.
//
// A Network holds either all agents or, when it is too large for one rank, a block of them.
// network/graph.hpp turns it into a graph for Boost's algorithms.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "parallel/ranks.hpp"

namespace credence {

/// An agent's number: its place in the order of names.
using Agent = std::uint32_t;
inline constexpr Agent most_agents = 2'000'000'000;

/// Information flows from source to target.
struct Edge {
  Agent source;
  Agent target;
  bool operator==(const Edge&) const = default;
};

/// Edges in any order, perhaps with repeats and loops.
struct EdgeList {
  Agent agents = 0;
  bool directed = false;
  std::vector<Edge> edges;
  std::vector<double> weights;  // positive, one for each edge; empty if there are none
};

/// Finished rows for a block of agents.
struct Rows {
  std::vector<std::uint64_t> starts{0};  // one more than there are rows
  std::vector<Agent> sources;            // in each row ascending, distinct, and without the agent
  std::vector<double> weights;           // one for each source, or empty
  std::vector<double> loops;             // for each row the weight of its loop or 0, or empty
};

/// Immutable, and cheap to copy.
class Network {
 public:
  Network(Agent agents, bool directed, Interval held, Rows rows);
  /// Everyone listens to everyone. No edges are stored.
  static Network complete(Agent agents);

  /// In the whole network.
  Agent agents() const { return agents_; }
  /// The agents whose sources are here.
  Interval held() const { return held_; }
  bool is_whole() const { return held_.size() == agents_; }
  bool directed() const { return directed_; }
  /// The same on every part of a network.
  bool weighted() const { return weighted_; }

  /// Whether it is whole and unweighted and everyone listens to everyone, however it was made.
  bool is_complete() const;
  /// False for `complete()`, whose `sources` must not be called.
  bool has_rows() const { return rows_ != nullptr; }
  /// The same network, with its edges stored.
  Network with_rows() const;

  /// Sources of the held agents, in all. An undirected edge is two arcs.
  std::uint64_t arcs() const;
  std::uint32_t degree(Agent agent) const {
    return has_rows() ? starts_[agent - held_.first + 1] - starts_[agent - held_.first]
                      : agents_ - 1;
  }
  std::span<const Agent> sources(Agent agent) const {
    return sources_.subspan(starts_[agent - held_.first], degree(agent));
  }
  /// The rows of the held agents, end to end.
  std::span<const Agent> all_sources() const { return sources_; }
  /// For a loop over scattered agents that has come to `agents[now]`: fetches what it needs soon.
  /// Unless it is inlined early, GCC drops it for having no effect.
  [[gnu::always_inline]] void prefetch(std::span<const Agent> agents, std::size_t now) const {
    if (now + 32 >= agents.size() || !has_rows()) return;
    __builtin_prefetch(&starts_[agents[now + 32] - held_.first]);
    const Agent* row = sources(agents[now + 16]).data();
    __builtin_prefetch(row);
    __builtin_prefetch(row + 8);
  }
  /// Only if `weighted()`.
  std::span<const double> weights(Agent agent) const {
    return weights_.subspan(starts_[agent - held_.first], degree(agent));
  }
  /// The weight of the agent's loop: 0 without one, and 1 for a loop without a weight.
  double loop(Agent agent) const { return loops_.empty() ? 0 : loops_[agent - held_.first]; }

  /// For a part that has no arcs, and so cannot tell that the others have weights.
  void mark_weighted() { weighted_ = true; }

 private:
  explicit Network(Agent agents) : agents_(agents), held_{0, agents} {}

  Agent agents_;
  Interval held_;
  bool directed_ = false;
  bool weighted_ = false;
  std::shared_ptr<const Rows> rows_;
  std::span<const std::uint64_t> starts_;
  std::span<const Agent> sources_;
  std::span<const double> weights_;
  std::span<const double> loops_;
};

/// The rows of the `held` agents; edges that do not reach them are passed over. Repeated edges
/// become one, with their weights added.
Network build_network(EdgeList list, Interval held);
Network build_network(EdgeList list);

/// How many agents listen to each held agent. Collective if the network is in parts.
std::vector<std::uint32_t> count_listeners(const Network& network, const Ranks& ranks);

}  // namespace credence
