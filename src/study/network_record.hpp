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

  /// Collective over the ranks of the replicate's shard.
  void record(const Replicate& replicate);

 private:
  void record_measures(const Replicate& replicate);
  void record_agents(const Replicate& replicate);
  void record_edges(const Replicate& replicate);

  const ResultPlan& plan_;
  Writer& writer_;
  std::weak_ptr<const Shard> measured_;  // replicates that share a network share its measures
  std::shared_ptr<const Traits> measured_by_;
  Measures measures_{};
};

}  // namespace credence
