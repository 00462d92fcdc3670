// Which rank owns which agents, and in what order it keeps them. Neither changes a result.
#pragma once

#include "network/network.hpp"

namespace credence {

enum class PartitionMethod {
  block,     // agents in their own order, cut into blocks of equal work
  locality,  // the same, after putting neighbours near each other
  metis,     // METIS's parts, which cut fewest edges but take seconds for a million agents
};

/// An order of all agents, cut into one block of *positions* for each rank.
class Partition {
 public:
  /// Collective. A network in parts stays as it is, whatever the method.
  Partition(const Network& network, PartitionMethod method, const Ranks& ranks);

  Agent position(Agent agent) const { return positions_.empty() ? agent : positions_[agent]; }
  Agent agent_at(Agent position) const { return order_.empty() ? position : order_[position]; }
  Interval block(int rank) const { return {cuts_[rank], cuts_[rank + 1]}; }
  std::span<const std::uint64_t> cuts() const { return cuts_; }
  int owner(Agent position) const;

 private:
  void cut_by_work(const Network& network, int parts);
  void cut_with_metis(const Network& network, const Ranks& ranks);

  std::vector<Agent> order_, positions_;  // empty for the agents' own order
  std::vector<std::uint64_t> cuts_;
};

/// The agents of a whole network, with neighbours near each other. Empty if they already are.
std::vector<Agent> locality_order(const Network& network, int parts);

}  // namespace credence
