// Gathers what the conditions of a study will record into the plan of one file.
#pragma once

#include "settings/run_file.hpp"
#include "study/condition.hpp"

namespace credence {

class ResultPlanner {
 public:
  /// For each condition in turn.
  const ConditionPlan& add(const Condition& condition, Settings& settings);
  /// Refuses a variable that no condition has, and an axis whose name the file needs. The sizes of
  /// the stored networks are still estimates.
  ResultPlan finish(const RunFile& file, const Design& design) &&;

 private:
  void add_events(const std::vector<Event>& events);
  void add_facts(const Condition& condition);
  void check_variables(const RunFile& file, const Design& design) const;

  ResultPlan plan_;
  std::map<std::string, std::vector<std::int64_t>> event_steps_;  // by name and condition
  std::vector<std::string> recordable_, measures_;                // in any condition
  std::size_t next_fact_ = 0;
};

/// How many of a condition's networks the result keeps.
std::size_t stored_networks(const ConditionPlan& plan, const Design& design);

}  // namespace credence
