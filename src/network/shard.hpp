// One rank's view of a network: its own agents, and where it finds the messages of their sources.
//
// The ranks of a host share one column of messages, in which each agent has a *place*. A rank's
// part of it starts with its own agents, by row. From the next multiple of 8 follow its *ghosts*,
// who are sources on other hosts and whose messages the halo brings, and then a filler.
#pragma once

#include <bit>

#include "network/partition.hpp"
#include "parallel/halo.hpp"
#include "parallel/host.hpp"

namespace credence {

class Shard {
 public:
  /// Collective. With `sort_rows`, nearby rows are put in order of degree, so that rows that are
  /// summed together are about equally long. If it `may_rewire`, any agent can become a source.
  Shard(Network network, PartitionMethod method, bool sort_rows, const Ranks& ranks = {},
        std::shared_ptr<const Host> host = {}, bool may_rewire = false);

  const Network& network() const { return network_; }
  const Ranks& ranks() const { return ranks_; }
  /// The own agents, by row.
  const std::vector<Agent>& agents() const { return agents_; }
  /// Null if this rank shares its messages with no other.
  const Host* host() const { return host_.get(); }
  /// Of row 0, and the length of the host's column.
  std::size_t first_place() const { return first_place_; }
  std::size_t places() const { return places_; }
  /// Whether some messages have to be sent. It is the same on every rank.
  bool has_halo() const { return ranks_.size() > (host_ ? host_->ranks().size() : 1); }
  const Halo& halo() const { return halo_; }

  /// Whether every agent has a place.
  bool hears_everyone() const { return hears_everyone_; }
  /// Of an own agent, or of one of their sources.
  std::uint32_t place(Agent agent) const {
    return place_by_agent_.empty() ? place_at(partition_.position(agent)) : place_by_agent_[agent];
  }
  /// The same as a table, if the network is whole. Otherwise it is empty.
  std::span<const std::uint32_t> place_by_agent() const { return place_by_agent_; }
  /// The rank whose row the agent is.
  int owner(Agent agent) const { return partition_.owner(partition_.position(agent)); }

  /// Moves values between the rows of their owners and a list of agents on each rank.
  struct Collector {
    /// Collective. The values of the listed agents, from each rank's values by row.
    std::vector<double> collect(const std::vector<double>& by_row) const;
    /// Collective. The reverse.
    void hand_back(const std::vector<double>& listed, std::vector<double>& by_row) const;

    Route route;
    std::vector<std::uint32_t> places;  // in the list, of each value on the route; or in order
  };

  /// Collective. For the agents at `places` of the list `agents`, or of all agents if that is
  /// empty.
  Collector collector(Interval places, std::span<const Agent> agents = {}) const;

 private:
  /// Marks the ghosts among 64 positions. Counting bits then gives a ghost's number.
  struct GhostWord {
    std::uint64_t bits = 0;
    std::uint32_t ghosts_before = 0;
  };

  std::size_t first_ghost_row() const { return (agents_.size() + 7) / 8 * 8; }
  std::uint32_t place_at(Agent position) const;
  void place_rows(bool sort_rows);
  void mark_ghosts();
  void plan_halo();
  void share_places();

  Network network_;
  bool hears_everyone_;
  Ranks ranks_;
  std::shared_ptr<const Host> host_;
  Partition partition_;
  Interval own_;  // positions
  std::vector<Agent> agents_;
  std::vector<std::uint32_t> rows_;  // by own position
  std::vector<GhostWord> ghosts_;
  std::size_t first_place_ = 0, places_ = 0;
  SharedMemory host_places_;  // by position, for each rank of the host in turn
  std::vector<const std::uint32_t*> places_by_rank_;  // into that; null for other hosts
  BigVector<std::uint32_t> place_by_agent_;           // a shortcut, if the network is whole
  Halo halo_;
};

}  // namespace credence
