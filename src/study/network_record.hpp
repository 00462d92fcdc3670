// What a result keeps about the network of a replicate: names, degrees, groups, edges and measures.
#pragma once

#include "engine/layout.hpp"
#include "network/measures.hpp"
#include "store/writer.hpp"

namespace credence {

/// The stored edges that belong to this rank's share of the agents. An undirected edge counts once.
std::uint64_t count_share_of_edges(const Network& network, const Ranks& team);

class NetworkRecorder {
 public:
  NetworkRecorder(const ResultPlan& plan, Writer& writer) : plan_(plan), writer_(writer) {}

  /// Collective over the ranks of the member's shard.
  void record(std::uint64_t condition, const Member& member);

 private:
  void record_measures(std::uint64_t condition, const Member& member);
  void record_agents(std::uint64_t condition, const Member& member);
  void record_edges(std::uint64_t condition, const Member& member);

  const ResultPlan& plan_;
  Writer& writer_;
  std::weak_ptr<const Shard> measured_;  // replicates that share a network share its measures
  Measures measures_{};
};

}  // namespace credence
