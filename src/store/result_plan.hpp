// Everything about a result file that is known before the first step: docs/results.md in types.
#pragma once

#include <algorithm>
#include <array>
#include <credence/settings.hpp>

#include "network/names.hpp"
#include "settings/column.hpp"
#include "store/hdf5.hpp"

namespace credence {

inline constexpr std::int64_t format_version = 1;
inline constexpr std::array<const char*, 4> series_names{"mean_belief", "error", "spread",
                                                         "share_right"};

/// The recorded steps: 0, every, 2 × every, ..., and always the last. Each is a *row*.
struct Schedule {
  std::uint64_t steps = 0;
  std::uint64_t every = 1;

  std::uint64_t rows() const { return (steps + every - 1) / every + 1; }
  std::uint64_t step_of(std::uint64_t row) const { return std::min(row * every, steps); }
  /// How many rows have been recorded once `step` is done.
  std::uint64_t rows_through(std::uint64_t step) const {
    return step == steps ? rows() : step / every + 1;
  }
};

struct VariablePlan {
  std::string name;
  std::vector<std::uint64_t>
      shape;  // after the agent: the arms, then the hypotheses, if they apply

  std::uint64_t values_per_agent() const;
};

/// What is stored about one condition.
struct ConditionPlan {
  double truth = 0;
  bool stops = false;
  std::vector<std::string> groups;  // with `rest` first; empty without groups

  std::shared_ptr<const Names> names;
  std::uint64_t agents = 0;     // how many are recorded
  std::vector<Agent> recorded;  // which, if not all
  std::vector<VariablePlan> variables;
  std::uint64_t arms = 0;  // 0 unless it is a bandit
  std::vector<double> hypotheses;

  bool directed = false;
  bool weighted = false;
  bool redraws = false;
  /// Where the edges of each stored network start, and where the last end. Empty if none is stored.
  std::vector<std::uint64_t> edge_starts;

  Agent agent_at(std::uint64_t place) const { return recorded.empty() ? place : recorded[place]; }
  /// The places of the recorded agents among some agents.
  Block places_of(Block some) const;
};

/// Part of a dataset.
struct Region {
  std::string path;
  h5::Box box;
};

struct ResultPlan {
  std::vector<std::pair<std::string, std::string>> attributes;
  std::uint64_t replicates = 0;
  std::uint64_t trajectories = 0;
  Schedule schedule;
  bool metrics = false;
  std::vector<Column> columns;
  std::vector<std::string> groups;  // of any condition
  std::vector<ConditionPlan> conditions;

  /// The four series of the population, then those of each group.
  std::vector<std::string> series_paths() const;
  static std::string agents_path(std::uint64_t condition, const std::string& name);
  /// Of a variable, for some of its trajectories, rows and agents.
  static Region trajectory(std::uint64_t condition, const VariablePlan& variable, Block replicates,
                           Block rows, Block agents);

  /// All that is written about some replicates up to and including `step`.
  std::vector<Region> regions(std::uint64_t condition, Block replicates, std::uint64_t step) const;

  /// An upper estimate of the file's size, by the keys that would shrink each part.
  std::vector<std::pair<double, std::string>> sizes() const;
  double bytes() const;
};

/// Whether a sweep axis may not have this name, because the file or the summary uses it.
bool is_reserved_name(const std::string& name);

/// Creates every group, dimension and dataset. What remains is to write numbers.
void lay_out_result(const h5::File& file, const ResultPlan& plan);

}  // namespace credence
