// The [groups.NAME] of a condition: who belongs to each, in each replicate.
//
// Groups given by names or a column come first. Those given by degree, and then the random ones,
// take their agents from who is left, in the order of their names.
#pragma once

#include "model/agent_values.hpp"

namespace credence {

class Groups {
 public:
  Groups(Settings& settings, std::uint64_t seed, const Roster& roster);

  /// Of groups 1, 2, ...; group 0 is `rest`.
  const std::vector<std::string>& names() const { return names_; }
  /// By group, `rest` included: whether it is part of the population's series and outcome.
  const std::vector<bool>& counted() const { return counted_; }

  /// By agent, the group that takes it by name or column, or 0. Empty if no group does so.
  const std::vector<std::uint8_t>& named() const { return named_; }

  /// The group of each agent that the network holds; empty without groups. Collective for a network
  /// in parts.
  std::vector<std::uint8_t> assign(const Network& network, std::uint32_t replicate,
                                   const Ranks& ranks) const;

 private:
  struct Selection {
    enum class By { highest_degree, lowest_degree, chance };

    By by;
    std::uint8_t group;
    std::uint64_t count;
    RandomKey key;
  };

  std::uint64_t place(const Setting& selector, const std::vector<Agent>& members,
                      std::uint8_t group, const Roster& roster);

  std::vector<std::string> names_;
  std::vector<bool> counted_{true};
  std::vector<std::uint8_t> named_;  // by agent, if any group lists its members
  std::vector<Selection> selections_;
};

}  // namespace credence
