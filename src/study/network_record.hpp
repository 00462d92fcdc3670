// What a result keeps about the network of a replicate: names, degrees, groups, edges and measures.
#pragma once

#include "engine/layout.hpp"
#include "network/measures.hpp"
#include "store/writer.hpp"

namespace credence {

/// The stored edges that belong to this rank's share of the agents. An undirected edge counts once.
std::uint64_t count_share_of_edges(const Network& network, const Ranks& team);
/// The same if it counts once each way, as in a last network.
std::uint64_t count_share_of_arrows(const Network& network, const Ranks& team);
/// The first rank has them all.
std::uint64_t count_share_of_spells(const ContactRecord& record, const Ranks& team);

/// A network, and the steps that have it. The last one has no end.
struct NetworkSpell {
  Network network;
  std::int64_t from, until = UINT32_MAX;
};
/// If the list is `directed`, an undirected edge is in it both ways.
std::uint64_t count_share_of_spells(std::span<const NetworkSpell> networks, bool directed,
                                    const Ranks& team);

class NetworkRecorder {
 public:
  NetworkRecorder(const ResultPlan& plan, Writer& writer) : plan_(plan), writer_(writer) {}

  /// Collective over the ranks of the replicate's shard.
  void record(const Replicate& replicate);
  /// On one rank. The edges of a replicate whose events change its network, which `record` omits.
  void record_networks(std::uint64_t condition, std::uint32_t replicate,
                       std::span<const NetworkSpell> networks);
  /// Whether the result has anything about the network that the replicate ends with.
  bool wants_last(const Replicate& replicate) const;
  /// On the first rank of the replicate's shard. Null if the replicate has failed.
  void record_last(const Replicate& replicate, const Network* network);

 private:
  const Measures& measure_first(const Replicate& replicate);
  void record_measures(const Replicate& replicate, const Measures& measures,
                       const std::string& prefix);
  void record_agents(const Replicate& replicate);
  void record_edges(const Replicate& replicate);
  void record_spells(const Replicate& replicate);
  void record_last_edges(const Replicate& replicate, const Network* network);

  const ResultPlan& plan_;
  Writer& writer_;
  std::weak_ptr<const Shard> measured_;  // replicates that share a network share its measures
  std::shared_ptr<const Traits> measured_by_;
  Measures measures_{};
};

}  // namespace credence
