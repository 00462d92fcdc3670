// A run file, checked in every condition, with the plan of its result and of its execution.
#pragma once

#include "engine/layout.hpp"
#include "settings/run_file.hpp"
#include "study/strategy.hpp"

namespace credence {

class Study {
 public:
  /// Collective. Throws on every rank for any fault in the input, or if the study cannot fit
  /// memory.
  Study(const RunOptions& options, const Ranks& ranks);

  const ResultPlan& plan() const { return plan_; }
  const Demand& demand(std::size_t condition) const { return demands_[condition]; }
  const Strategy& strategy(std::size_t condition) const { return strategies_[condition]; }
  /// The ranks that share one replicate of the condition.
  Ranks team(std::size_t condition) const { return strategy(condition).split ? ranks_ : Ranks(); }

  /// The run file with its defaults, and the checksums of the files that it names.
  const std::string& settings_text() const { return settings_text_; }
  const std::string& inputs_text() const { return inputs_text_; }

  /// The files that it names, by their names in the run file.
  const std::map<std::string, std::filesystem::path>& input_files() const { return files_; }

  /// About the largest that a checkpoint gets.
  double checkpoint_bytes() const;
  /// Conditions, memory and file size. The long form lists each condition.
  std::string describe(bool at_length) const;

  /// Collective. Replaces the plan's estimates of the stored networks' sizes with their real ones.
  void count_edges();

  /// Valid until another condition is asked for.
  const Condition& condition(std::size_t index);
  /// Collective over the condition's team.
  Member member(std::size_t condition, std::uint32_t replicate);

 private:
  void check_conditions(const RunOptions& options);
  void add_condition(Settings& settings, const RunOptions& options);
  void plan_result(const RunOptions& options);
  void choose_strategies(const RunOptions& options);
  void note_halo(const Model& model, const Shard& shard) const;
  std::size_t stored_networks(std::size_t condition) const;
  Network network(std::size_t condition, std::uint32_t replicate);

  Ranks ranks_;
  RunFile file_;
  Inputs inputs_;
  std::optional<Design> design_;
  ResultPlan plan_;
  std::vector<Demand> demands_;
  std::vector<Strategy> strategies_;
  std::map<std::string, std::filesystem::path> files_;  // by their names in the run file
  std::string settings_text_, inputs_text_;
  bool has_noted_halo_ = false;

  /// What is kept of the condition in use.
  struct Current {
    std::size_t index = SIZE_MAX;
    std::unique_ptr<Condition> condition;
    std::optional<Network> first_network;  // counted for the file, and then run
    std::shared_ptr<const Shard> shared_shard;
  } current_;
};

}  // namespace credence
