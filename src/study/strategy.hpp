// How a condition is best run on these ranks, from rough estimates of its time and memory.
#pragma once

#include <credence/study.hpp>

#include "network/partition.hpp"
#include "study/condition.hpp"

namespace credence {

/// What a condition asks of the machine.
struct Demand {
  /// Of all its phases together.
  Demand(const Condition& condition, const ConditionPlan& plan);
  Demand(const Phase& phase, const Design& design, const ConditionPlan& plan);

  double agents, edges;
  double arcs;  // that are stored: a complete network needs only a list of its agents
  bool redraws, sequential, in_pairs, stops, has_whole, has_parts;
  /// Conditions of one kind may share a batch. The study numbers the kinds.
  std::size_t kind = 0;
  bool mixes_networks;       // the lanes of a batch may have different networks
  double saved_values;       // of one replicate
  bool saves_links = false;  // so that those grow with its arcs
  double seconds_per_step;   // of one replicate on one rank
  double network_bytes;      // as it is read or generated
  double link_bytes;         // as the engine lays it out
  double cell_bytes;         // of one replicate
};

/// The same for conditions that are better run in one batch, and empty for one that has enough
/// replicates of its own.
std::string kind_of(const Condition& condition, const Demand& demand);

struct Machine {
  /// Collective.
  explicit Machine(const Ranks& ranks);

  int ranks;
  double memory_per_rank;  // the least that any rank can count on
};

struct Strategy {
  /// `rivals` is how many replicates of the study, its own included, are about as costly or more.
  /// `mates` is how many conditions are of its kind.
  Strategy(const Demand& demand, const Design& design, double rivals, double mates,
           const Machine& machine, const RunOptions& options);

  bool split = false;     // one replicate at a time, on all ranks
  bool in_parts = false;  // no rank holds the whole network
  PartitionMethod partition = PartitionMethod::locality;
  std::size_t batch = 1;  // replicates in lockstep
  double memory = 0;      // bytes on each rank
};

}  // namespace credence
