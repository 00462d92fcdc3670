// Builds the replicates of a study for the engine: their models, networks and groups.
//
// Consecutive batches mostly need the same condition and the same network, so it keeps the last of
// each. What it hands out stays valid on its own.
#pragma once

#include "engine/layout.hpp"
#include "store/checkpoint.hpp"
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
  /// For one batch. Collective over the conditions' team.
  std::vector<Replicate> make(std::span<const ReplicateRange> ranges);

 private:
  std::shared_ptr<const Condition> condition(std::size_t index);
  Network network(const Condition& condition, std::size_t index, std::uint32_t replicate);
  std::shared_ptr<const Shard> shard(const Condition& condition, std::size_t index,
                                     std::uint32_t replicate);
  void note_halo(const Model& model, const Shard& shard);

  template <class Key, class Value>
  struct Last {
    Key key{};
    std::shared_ptr<const Value> value;
  };

  Study& study_;
  std::function<void(const std::string&)> note_;
  std::shared_ptr<const Host> host_;
  Last<std::size_t, Condition> condition_;
  Last<std::string, Network> first_network_;  // counted for the file, and then run
  Last<std::string, Shard> shard_;
};

}  // namespace credence
