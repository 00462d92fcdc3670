// The [groups.NAME] of a condition: who belongs to each, in each replicate.
//
// An *exclusive* group takes its members for itself, from those whom narrower selectors have left.
// Any other group is a *view*, which selects among all agents and changes nothing.
#pragma once

#include "model/selector.hpp"

namespace credence {

/// Of the agents that a network holds, in one replicate.
struct Membership {
  std::vector<std::uint8_t> groups;      // by agent; empty without exclusive groups
  std::vector<std::vector<bool>> views;  // by view and agent
};

class Groups {
 public:
  Groups(Settings& settings, std::uint64_t seed, const Roster& roster);

  /// Of the exclusive groups 1, 2, ...; group 0 is `rest`.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<std::string>& view_names() const { return view_names_; }
  /// By exclusive group, `rest` included: whether it is part of the population.
  const std::vector<bool>& counted() const { return counted_; }

  /// The mean number of members that exclusive group 1, 2, ... asks for.
  double usual_size(std::size_t group) const { return selectors_[group - 1].mean_count(); }
  /// Whether the exclusive group has no member in any replicate.
  bool is_empty(std::size_t group) const { return group > 0 && usual_size(group) == 0; }
  /// Whether some replicate may put the agent in the exclusive group.
  bool may_hold(std::size_t group, Agent agent) const;

  /// Collective for a network in parts.
  Membership assign(const Network& network, std::uint32_t replicate, const Ranks& ranks) const;

 private:
  void line_up_shares(std::uint64_t seed);
  void check_overlaps(const Roster& roster) const;
  void check_room(Settings& settings, Agent agents) const;

  std::vector<std::string> names_, view_names_;
  std::vector<bool> counted_{true};
  std::vector<Selector> selectors_, view_selectors_;
  std::vector<std::size_t> filling_order_;  // of `selectors_`
};

}  // namespace credence
