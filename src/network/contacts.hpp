// A network whose edges each have a time, cut into the steps of a run.
#pragma once

#include <functional>

#include "network/network.hpp"

namespace credence {

/// How times become steps: the first starts at the earliest time, and each lasts for `window`.
struct Timing {
  double earliest = 0;
  double latest = 0;
  double window = 1;
  bool repeats = false;

  /// From 1.
  double step_of(double time) const;
};

/// Immutable. Every rank holds all of it.
class ContactRecord {
 public:
  /// The links of one step.
  struct Step {
    /// Distinct, and sorted by target and then by source. An undirected edge is two arcs. Loops are
    /// among them only under social.self_weight = "network".
    std::span<const Edge> arcs;
    /// One for each arc if the record is `weighted()`. Those of repeated contacts are added.
    std::span<const double> weights;
  };

  /// An edge that is there, with one weight, in each step `from` one `until` another.
  struct Spell {
    Edge edge;
    double weight;
    std::int64_t from, until;
  };

  static constexpr double most_steps = 4e9;

  /// With a time for each of the edges.
  ContactRecord(const EdgeList& list, std::vector<double> times, const Timing& timing);

  /// The record's length.
  std::uint64_t steps() const { return steps_; }
  /// Whether it is played again after its end.
  bool repeats() const { return repeats_; }
  /// Whether its weights differ, which may not be so of their sums in the whole network.
  bool weighted() const { return !weights_.empty(); }
  /// Steps count from 1. After its end, a record that does not repeat has no links.
  Step at(std::uint64_t step) const;
  /// The same as a network. Step 0 has no links.
  Network network_at(std::uint64_t step) const;
  /// Those of one playing. An undirected edge comes once, from its lower agent.
  void for_each_spell(const std::function<void(const Spell&)>& visit) const;

  /// How many steps have any link.
  std::uint64_t busy_steps() const { return busy_.size(); }
  /// In all steps together.
  std::uint64_t arcs() const { return arcs_.size(); }

 private:
  void group_by_step(const EdgeList& list, std::span<const double> places);
  void merge_repeats();

  Agent agents_;
  std::uint64_t steps_;
  bool directed_, repeats_;
  std::vector<std::int64_t> busy_;     // the steps that have links, ascending
  std::vector<std::uint64_t> starts_;  // of the arcs of each of those, and the end of the last
  std::vector<Edge> arcs_;
  std::vector<double> weights_;
};

}  // namespace credence
