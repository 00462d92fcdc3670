// Everything about a result file that is known before the first step: docs/results.md in types.
//
// The datasets that the ranks fill are listed once, in result_schema.cpp. The file's layout, its
// size and the regions that a checkpoint vouches for all follow from that list.
#pragma once

#include <credence/settings.hpp>

#include "core/schedule.hpp"
#include "network/names.hpp"
#include "settings/column.hpp"
#include "store/hdf5.hpp"

namespace credence {

inline constexpr std::int64_t format_version = 2;

enum class Dimension {
  condition,
  replicate,
  step,
  trajectory,
  agent,
  arm,
  hypothesis,
  edge,
  last_edge,
  state
};

/// A dataset that the ranks fill.
struct DatasetPlan {
  std::string path;
  h5::Type type;
  std::vector<Dimension> dimensions;
  std::string meaning;
  /// It is written when a replicate ends. Otherwise when it starts, or at each recorded step.
  bool at_end = false;
  /// If given, it reads as this everywhere, and nothing is written.
  std::optional<double> constant = {};
  std::vector<std::pair<std::string, std::string>> attributes = {};
};

/// A number about a population of a replicate.
struct FigurePlan {
  std::string name, meaning;
  bool is_series;
};

/// A number about each agent.
struct VariablePlan {
  std::string name, meaning;
  bool by_arm = false, by_hypothesis = false;
};

struct GroupPlan {
  std::string name;
  bool is_view;
};

/// A column that is known before the run.
struct Fact {
  std::string meaning;
  Column column;  // its name is its path
};

/// What is stored about the agents and the network of one condition.
struct ConditionPlan {
  std::vector<std::string> groups;  // the exclusive ones with `rest` first; empty without any
  std::vector<std::string> views;

  std::shared_ptr<const Names> names;
  std::uint64_t agents = 0;        // how many are recorded
  std::vector<Agent> recorded;     // which, if not all
  std::vector<Column> attributes;  // of the recorded agents
  std::vector<VariablePlan> variables;
  std::uint64_t arms = 0;          // 0 unless it is a bandit
  std::vector<double> hypotheses;  // if some variable has them

  bool directed = false;
  bool weighted = false;
  bool redraws = false;
  bool rewires = false;
  bool changes_network = false;  // at an event
  /// Its edges are stored with the steps at which they are there. With a `period` those repeat.
  bool has_spells = false;
  std::uint64_t period = 0;
  /// As `edge_starts`, for the last network of each trajectory. It has room for all first arrows.
  std::vector<std::uint64_t> last_edge_starts;
  bool complete = false;
  /// Where the edges of each stored network start, and where the last end. Empty if none is stored.
  std::vector<std::uint64_t> edge_starts;
  /// Where its replicates' last states start among all, and the room that each has.
  std::uint64_t state_start = 0, state_room = 0;

  /// Whether the networks that events bring are stored too, one after another.
  bool lists_networks() const { return changes_network && has_spells; }
  Agent agent_at(std::uint64_t place) const { return recorded.empty() ? place : recorded[place]; }
  /// The places of the recorded agents among some agents.
  Interval places_of(Interval some) const;
  /// The sizes of a variable's dimensions after the agent.
  std::vector<std::uint64_t> shape_of(const VariablePlan& variable) const;
};

/// Part of a dataset.
struct Region {
  std::string path;
  h5::Box box;
  std::vector<Dimension> dimensions = {};  // if it comes from the plan
};

struct ResultPlan {
  static constexpr std::string_view moving_truth = "truth_by_step";
  /// Whether a figure is about a replicate's world, so that groups do not have it.
  static bool is_of_world(const std::string& figure) {
    return figure == moving_truth || figure == "world_state";
  }

  std::vector<std::pair<std::string, std::string>> attributes;
  std::uint64_t replicates = 0;
  std::uint64_t trajectories = 0;
  Schedule schedule;
  bool metrics = false;
  bool keeps_states = false;
  std::vector<Column> columns;      // those of the sweep
  std::vector<Fact> facts;          // by condition
  std::vector<FigurePlan> figures;  // of any condition, like `groups`
  std::vector<GroupPlan> groups;
  std::vector<ConditionPlan> conditions;
  /// Whether `metrics` are of the last networks too, as they are if some condition rewires.
  bool last_metrics = false;

  /// Those with a part for each condition and replicate.
  std::vector<DatasetPlan> common_datasets() const;
  /// Those under /agents/C. None without trajectories.
  std::vector<DatasetPlan> agent_datasets(std::uint64_t condition) const;
  /// An empty `group` is the whole population.
  static std::string figure_path(const std::string& group, const std::string& figure);
  static std::string agents_path(std::uint64_t condition, const std::string& name);
  static std::string metric_path(const std::string& name) { return "metrics/" + name; }
  static constexpr auto state_values = "state/values", state_sizes = "state/size",
                        state_rooms = "state/room";

  std::uint64_t length(Dimension dimension, std::uint64_t condition) const;
  /// Of `state_values`.
  Interval states_of(std::uint64_t condition, Interval replicates) const;
  /// All that is written about some replicates up to and including `step`.
  std::vector<Region> regions(std::uint64_t condition, Interval replicates,
                              std::uint64_t step) const;
  /// The paths of all datasets that the ranks write to.
  std::vector<std::string> filled_paths() const;

  /// An upper estimate of the file's size, by the keys that would shrink each part.
  std::vector<std::pair<double, std::string>> sizes() const;
  double bytes() const;

  /// Whether the root of the file needs this name for itself.
  bool is_taken(const std::string& name) const;
};

/// Creates every group, dimension and dataset. What remains is to write numbers.
void lay_out_result(const h5::File& file, const ResultPlan& plan);

}  // namespace credence
