// Builds the replicates of a study for the engine: their models, networks and groups.
//
// Consecutive batches mostly need the same condition and the same network, so it keeps the last of
// each. What it hands out stays valid on its own.
#pragma once

#include "engine/layout.hpp"
#include "store/checkpoint.hpp"
#include "study/network_record.hpp"
#include "study/study.hpp"

namespace credence {

class ReplicateFactory {
 public:
  /// Collective. `note` is told once what a split network has to send.
  ReplicateFactory(Study& study, std::function<void(const std::string&)> note);

  /// Collective. Gives the study the real sizes of the networks that its result stores.
  void count_edges();
  /// Collective. The same for the states that it stores, where those grow with the links.
  void measure_states();
  /// Collective over the condition's team. If the result lists the networks of this replicate's
  /// events, the rank that `writes` gives them to the recorder.
  void list_networks(std::size_t index, std::uint32_t replicate, NetworkRecorder& recorder,
                     bool writes);
  /// For one batch that has taken so many steps. Collective over the conditions' team.
  std::vector<Replicate> make(std::span<const ReplicateRange> ranges, std::uint64_t step = 0);
  /// How many steps the last batch can take from `step` on, before it has to pass an event.
  std::uint64_t steps_to_event(std::uint64_t step) const;
  /// Some replicates of the last batch as they are after that event. Collective like `make`.
  std::vector<Replicate> after_event(std::vector<Replicate> replicates);

 private:
  template <class Key, class Value>
  struct Last {
    Key key{};
    std::shared_ptr<const Value> value;
  };

  std::shared_ptr<const Condition> condition(std::size_t index);
  Network network(const Phase& phase, std::size_t index, std::uint32_t replicate);
  std::pair<std::uint64_t, std::uint64_t> count_share(std::size_t index, std::uint32_t replicate);
  std::vector<NetworkSpell> networks_in_turn(std::size_t index, std::uint32_t replicate);
  void enter_phase(Replicate& replicate, std::size_t phase);
  std::shared_ptr<const Shard> shard(const Phase& phase, std::size_t index, std::uint32_t replicate,
                                     Last<std::string, Shard>& last);
  void note_halo(const Model& model, const Shard& shard);

  Study& study_;
  std::function<void(const std::string&)> note_;
  std::shared_ptr<const Host> host_;
  Last<std::size_t, Condition> condition_;
  Last<std::string, Network> first_network_;      // counted for the file, and then run
  std::vector<Last<std::string, Shard>> shards_;  // by phase
  std::map<std::size_t, std::shared_ptr<const Condition>> in_batch_;  // the last one's, by index
  std::size_t phase_ = 0;                                             // of that batch
};

}  // namespace credence
