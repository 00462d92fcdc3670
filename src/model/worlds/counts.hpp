// Draws heads or events for a tile: the part that coins, bandits and Poisson worlds share.
#pragma once

#include <credence/setup.hpp>

#include "random/count_tables.hpp"

namespace credence {

class CountSampler {
 public:
  /// Each of `chances` (the biases of the arms, or a rate) is a separate source of counts.
  CountSampler(Setup& setup, bool poisson, const AgentValue& size,
               const std::vector<AgentValue>& chances);

  Parameter size() const { return size_; }
  /// Each agent's table for a source.
  Parameter tables(std::size_t source) const { return tables_[source]; }

  /// A count for each agent from the only source.
  const double* draw(const Agents& agents) const;
  /// A count for each agent from its own source, whose table is in `tables`.
  const double* draw(const Agents& agents, const double* sources, const double* tables) const;

  /// Whether all agents draw from the same table for each source.
  bool is_uniform() const { return uniform_; }
  /// If so: a count from the second of two sources where `leads` is positive, and else from the
  /// first, as `PackedEvidence` by source.
  void draw_either(const Agents& agents, const double* leads, Columns by_source) const;

 private:
  double settle(const Agents& agents, std::size_t i, std::uint32_t table,
                std::uint64_t leading_bits) const;
  const double* draw_without_tables(const Agents& agents, const double* sources) const;

  bool poisson_;
  Parameter size_;
  std::vector<Parameter> chances_;  // only without tables
  std::vector<Parameter> tables_;
  bool one_table_, uniform_;
  std::shared_ptr<CountTables> laws_;  // null if they are too many or too wide
  RandomKey detail_;
};

}  // namespace credence
