// How one group picks its members: by name, by degree, at random, or all who match a column.
#pragma once

#include <credence/random.hpp>

#include "model/roster.hpp"

namespace credence {

struct Selector {
  /// From the narrowest way to the widest, which is the order in which groups are filled.
  enum class By { names, degree, chance, column };

  /// Reads the keys of [groups.NAME] that select.
  Selector(Settings& settings, const std::string& name, std::uint64_t seed, const Roster& roster);

  bool admits(Agent agent) const { return pool.empty() || pool[agent]; }
  /// Whether it takes every agent of its pool that is left.
  bool takes_all() const { return by == By::names || by == By::column; }
  double mean_count() const { return through - before; }
  /// How many it picks in a replicate.
  std::uint64_t count(std::uint32_t replicate) const;
  /// Its picks among the held agents whose `taken` is 0. Collective over `holders`.
  std::vector<Agent> pick(const Network& network, std::uint32_t replicate,
                          const std::vector<std::uint8_t>& taken, const Ranks& holders) const;

  Setting setting;  // the key that says how
  By by = By::column;
  bool lowest_degree = false;
  /// By agent, who may be picked: those who are named or match the column. Empty for everyone.
  std::vector<bool> pool;
  std::uint64_t pool_size;
  std::optional<double> share;
  /// The mean number of members is `through - before`. Shares of one pool lie end to end and round
  /// by the same draw, so that shares which sum to 1 leave nobody out.
  double before = 0, through = 0;
  RandomKey order, rounding;
};

}  // namespace credence
