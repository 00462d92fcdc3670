// The kinds of generated network, and what their generators share.
//
// A generator lists the edges that a block of agents make. It is written once, for any number of
// ranks: a whole network is the block of a rank that works alone.
#pragma once

#include <credence/random.hpp>
#include <credence/settings.hpp>
#include <functional>

#include "core/big_vector.hpp"
#include "network/network.hpp"
#include "random/long_stream.hpp"

namespace credence {

/// One rank's part in drawing one network.
struct Draw {
  static constexpr std::uint64_t run_length = 512;

  RandomKey key;
  std::uint32_t replicate;
  Ranks ranks;
  Interval held;

  Stream stream(Agent agent, std::uint32_t step = 0) const { return {key, replicate, agent, step}; }
  LongStream long_stream(Agent agent, std::uint32_t step = 0) const {
    return {key, replicate, agent, step};
  }

  /// Calls `visit(run)` for the runs of agents that overlap the held ones. A run is the same on any
  /// number of ranks, so its agents can share a stream.
  template <class Visit>
  void for_each_run(Agent agents, Visit visit) const {
    for (std::uint64_t first = held.first / run_length * run_length; first < held.last;
         first += run_length) {
      visit(Interval{first, std::min<std::uint64_t>(first + run_length, agents)});
    }
  }
};

/// A kind with its keys read.
struct Recipe {
  Agent agents = 0;
  double arcs = 0;  // exact, or the expectation
  bool directed = false;
  bool random = false;
  /// False if no draw is connected, or next to none.
  bool connectable = true;
  /// False if `edges` needs all agents held.
  bool in_parts = true;
  /// Collective. Each edge is listed once among all ranks, by the one that holds its target.
  std::function<std::vector<Edge>(const Draw&)> edges;
  /// Of `blocks`: the first agent of each block.
  std::vector<Agent> block_starts;

  bool is_complete() const { return arcs == agents * (agents - 1.0); }
};

/// Asks for the keys of the kind that `kind` names.
Recipe read_recipe(const Setting& kind, Settings& settings);

/// Collective. The `Interval::share` of the agents for this one of `ranks`.
Network generate(const Recipe& recipe, const RandomKey& key, std::uint32_t replicate,
                 const Ranks& ranks);

// A new kind is one function like these, and a line in `read_recipe`.
Recipe empty_recipe(Settings& settings);
Recipe complete_recipe(Settings& settings);
Recipe path_recipe(Settings& settings);
Recipe cycle_recipe(Settings& settings);
Recipe star_recipe(Settings& settings);
Recipe wheel_recipe(Settings& settings);
Recipe ring_recipe(Settings& settings);
Recipe lattice_recipe(Settings& settings);
Recipe erdos_renyi_recipe(Settings& settings);
Recipe watts_strogatz_recipe(Settings& settings);
Recipe barabasi_albert_recipe(Settings& settings);
Recipe regular_recipe(Settings& settings);
Recipe blocks_recipe(Settings& settings);

Agent read_agents(Settings& settings);
/// A count of other agents, such as a degree.
Agent count_of_others(const Setting& setting, Agent least, Agent agents);

/// Collective. Sends each edge whose source is not held to the rank that holds it, and returns
/// those that arrive.
std::vector<Edge> send_to_sources(std::span<const Edge> edges, Agent agents, const Draw& draw);

}  // namespace credence
