// One condition of a study, ready to run: its networks, its model and what is recorded of it.
#pragma once

#include "network/traits.hpp"
#include "store/result_plan.hpp"
#include "study/phase.hpp"

namespace credence {

/// The keys that all conditions share.
struct Design {
  /// Above this many conditions, no trajectory is kept unless the user asks.
  static constexpr std::size_t most_conditions_with_trajectories = 1000;

  Design(Settings& settings, std::size_t conditions);

  std::uint64_t seed;
  std::uint64_t replicates;
  Schedule schedule;
  std::uint64_t trajectories;
  std::vector<std::string> variables;
  bool edges = false;
  bool metrics;
  bool keeps_states;
};

/// The input files of a study, each read once however many conditions use it.
struct Inputs {
  std::size_t conditions = 1;
  NetworkContext networks;
  bool allow_parts = true;
  /// By file and by the names that its rows were matched with.
  std::map<std::tuple<std::filesystem::path, const Names*, Agent>, AgentTable> tables;
};

struct Condition {
  /// Asks for and checks every key. Collective the first time that `inputs` meets a network file.
  Condition(Settings& settings, Inputs& inputs, BatchResources& resources);
  Condition(const Condition&) = delete;

  /// All but the places of the edges, which take the networks themselves to know.
  ConditionPlan plan(Settings& settings) const;

  /// The number of the phase that a step belongs to.
  std::size_t phase_at(std::uint64_t step) const;
  /// Whether some event brings another network.
  bool changes_network() const;
  double arcs_of_all_networks() const;
  bool moves_truth() const;

  Design design;
  std::vector<Event> events;
  std::deque<Phase> phases;
  /// Those of the first phase.
  const std::shared_ptr<const NetworkSource>& source = phases[0].source;
  const Roster& roster = phases[0].roster;
  const Model& model = phases[0].model;
  /// What `output.metrics` measures assortativity and modularity by; null if nothing is named.
  std::shared_ptr<const Traits> traits;
};

}  // namespace credence
