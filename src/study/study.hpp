// A run file, checked in every condition, with the plan of its result and of its execution.
#pragma once

#include "study/fingerprint.hpp"
#include "study/notes.hpp"
#include "study/provenance.hpp"
#include "study/result_planner.hpp"
#include "study/strategy.hpp"

namespace credence {

class Study {
 public:
  /// Collective. Throws on every rank for any fault in the input, or if the study cannot fit
  /// memory.
  Study(const RunOptions& options, const Ranks& ranks);
  Study(const Study&) = delete;

  const Ranks& ranks() const { return ranks_; }
  const RunFile& file() const { return file_; }
  const Design& design() const { return *design_; }
  const ResultPlan& plan() const { return plan_; }
  const Demand& demand(std::size_t condition) const { return demands_[condition]; }
  const Strategy& strategy(std::size_t condition) const { return strategies_[condition]; }
  /// The ranks that share one replicate of the condition.
  Ranks team(std::size_t condition) const { return strategy(condition).split ? ranks_ : Ranks(); }

  const Provenance& provenance() const { return provenance_; }
  const Fingerprint& fingerprint(std::size_t condition) const { return fingerprints_[condition]; }

  /// About the largest that a checkpoint gets.
  double checkpoint_bytes() const;
  /// Replaces the plan's estimate of a condition's stored networks with their numbers of edges,
  /// and of arrows if they are rewired.
  void set_edges(std::size_t condition, std::span<const std::uint64_t> edges,
                 std::span<const std::uint64_t> arrows);
  /// The same for the room that each replicate's last state has, by condition.
  void set_state_rooms(std::span<const std::uint64_t> rooms);

  /// Builds a condition anew. It does not communicate.
  std::shared_ptr<const Condition> make_condition(std::size_t index, BatchResources& resources);

 private:
  ResultPlanner check_conditions(const RunOptions& options);
  void check_condition(Settings& settings, const RunOptions& options, ResultPlanner& planner);
  void add_notes(const Condition& condition, Settings& settings);
  void choose_strategies(const RunOptions& options);
  void add_provenance(const RunOptions& options);
  const std::string& contents_of(const std::string& name, const std::filesystem::path& path);

  Ranks ranks_;
  RunFile file_;
  Notes notes_;
  Inputs inputs_;
  std::unique_ptr<Design> design_;
  ResultPlan plan_;
  std::vector<Demand> demands_;
  std::unordered_map<std::string, std::size_t> kinds_;  // the first condition of each
  std::vector<Strategy> strategies_;

  struct ConnectedSource {
    std::shared_ptr<const NetworkSource> source;
    std::size_t condition;  // the first that has it
  };
  /// By identity. Whether they can be drawn is tried once they are known to fit memory.
  std::map<std::string, ConnectedSource> connected_sources_;
  std::map<std::string, std::string> contents_;  // of the files, by their names in the run file
  std::vector<Fingerprint> fingerprints_;
  Provenance provenance_;
};

/// Conditions, memory and file size. The long form lists each condition.
std::string describe(const Study& study, bool at_length);

}  // namespace credence
