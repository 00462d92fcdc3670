// Draws heads or events for a tile: the part that coins, bandits and Poisson worlds share.
#pragma once

#include "model/worlds/nature.hpp"
#include "random/blocks.hpp"
#include "random/count_tables.hpp"

namespace credence {

class CountSampler {
 public:
  /// Each bias or rate that `nature` shows is a separate law of counts.
  CountSampler(Assembly& setup, bool poisson, const AgentValue& size, const Nature& nature);

  Parameter size() const { return size_; }

  /// A count for each agent, from the arm in `arms`. That is only read if there are several.
  const double* draw(const Agents& agents, const double* arms = nullptr) const;

  /// Whether all agents of the batch draw from the same table for each arm.
  bool is_uniform(const Agents& agents) const;
  /// If so: a count from the second of two arms where `leads` is positive, and else from the first.
  /// The count plus `offset` goes to that arm's column, and 0 to the other.
  void draw_either(const Agents& agents, const double* leads, double offset, Columns by_arm) const;

  /// Agents who are not a tile of the batch.
  struct Outsiders {
    const std::uint32_t *replicates, *numbers;
    std::uint32_t step;
    std::size_t count;
    std::uint32_t* room;  // five words for each, which keep their random bits from step to step
    bool are_new;         // the room is not from their last step
  };
  /// If `is_uniform` and there is one arm: the counts of outsiders who are like the tile's agents.
  void draw_alike(const Agents& agents, const Outsiders& outsiders, double* counts) const;

 private:
  const double* draw_without_tables(const Agents& agents, const double* chances) const;
  double settle(const DrawSites& sites, std::size_t i, std::uint32_t table,
                std::uint64_t leading_bits) const;

  const Nature& nature_;
  bool poisson_;
  Parameter size_;
  std::shared_ptr<CountTables> tables_;  // null if they would be too many or too wide
  std::vector<Parameter> laws_;          // by state and arm, each agent's table, or else its chance
  RandomKey leading_, detail_;
};

}  // namespace credence
