// One rank's view of a network: its own agents, the *ghosts* that they listen to on other ranks,
// and the route by which the ghosts' messages arrive.
//
// Own agents have the first *rows*. Ghosts follow, from the next multiple of 8.
#pragma once

#include <bit>

#include "network/partition.hpp"
#include "parallel/halo.hpp"

namespace credence {

class Shard {
 public:
  /// Collective. With `sort_rows`, nearby rows are put in order of degree, so that rows that are
  /// summed together are about equally long.
  Shard(Network network, PartitionMethod method, bool sort_rows, const Ranks& ranks = {});

  const Network& network() const { return network_; }
  const Ranks& ranks() const { return ranks_; }
  /// The own agents, by row.
  const std::vector<Agent>& agents() const { return agents_; }
  std::size_t first_ghost() const { return (agents_.size() + 7) / 8 * 8; }
  const Halo& halo() const { return halo_; }

  /// Of an own agent or a ghost.
  std::uint32_t row(Agent agent) const {
    return row_by_agent_.empty() ? row_at(partition_.position(agent)) : row_by_agent_[agent];
  }

  /// Moves values between the rows of their owners and a list of agents on each rank.
  class Courier {
   public:
    /// Collective. The values of the listed agents, from each rank's values by row.
    std::vector<double> collect(const std::vector<double>& by_row) const;
    /// Collective. The reverse.
    void hand_back(const std::vector<double>& listed, std::vector<double>& by_row) const;

   private:
    friend Shard;
    Route route_;
    std::vector<std::uint32_t> places_;  // in the list, of each value on the route; or in order
  };

  /// Collective. For the agents at `places` of the list `agents`, or of all agents if that is
  /// empty.
  Courier courier(Block places, std::span<const Agent> agents = {}) const;

 private:
  /// Marks the ghosts among 64 positions. Counting bits then gives a ghost's row.
  struct GhostWord {
    std::uint64_t bits = 0;
    std::uint32_t first_row = 0;
  };

  std::uint32_t row_at(Agent position) const {
    if (own_.contains(position)) return rows_[position - own_.first];
    const GhostWord& word = ghosts_[position / 64];
    return word.first_row + std::popcount(word.bits & ((std::uint64_t{1} << position % 64) - 1));
  }

  void place_rows(bool sort_rows);
  void mark_ghosts();
  void plan_halo();

  Network network_;
  Ranks ranks_;
  Partition partition_;
  Block own_;  // positions
  std::vector<Agent> agents_;
  std::vector<std::uint32_t> rows_;  // by own position
  std::vector<GhostWord> ghosts_;
  BigVector<std::uint32_t> row_by_agent_;  // a shortcut, if the network is whole
  Halo halo_;
};

}  // namespace credence
