// A model while it is being put together: the `Setup` that users see, and what lies behind it.
#pragma once

#include <set>

#include "model/agent_values.hpp"
#include "model/registry.hpp"

namespace credence {

class CountTables;

/// What the conditions of one batch hold in common.
struct BatchResources {
  std::size_t conditions = 1;
  std::shared_ptr<CountTables> count_tables;
  std::shared_ptr<BatchResources> later;

  /// Those of the batch that takes over at the next event.
  BatchResources& after_event() {
    if (!later) later = std::make_shared<BatchResources>(BatchResources{.conditions = conditions});
    return *later;
  }
};

class Assembly final : public Setup {
 public:
  Assembly(Settings& settings, std::uint64_t seed, const Roster& roster, const Groups& groups,
           Registry& registry, BatchResources& resources)
      : Setup(settings, seed),
        reader(settings, seed, roster, groups),
        registry(registry),
        resources(resources) {}

  /// Every `Setup` is one.
  static Assembly& of(Setup& setup) { return static_cast<Assembly&>(setup); }

  AgentValueReader reader;
  Registry& registry;
  BatchResources& resources;
  /// The key of the world that some group is shown falsely, if any is.
  std::string deception;
  /// The setting that names the world, the choice or the rule that is being made.
  const Setting* part = nullptr;

  /// Conditions that differ only in such keys share a batch, and run on the stages of the first. So
  /// the key's value must reach tiles only through parameters, start values and fields' starts.
  void may_differ_by_lane(const std::string& key) { lane_keys_.insert(key); }
  /// An `agent_value` of such a key.
  AgentValue lane_value(const std::string& key, const Range& range,
                        std::optional<double> fallback = {});
  /// Declares a decision that was made from such keys, and that a batch must agree on.
  void decide(const std::string& decision) { decisions_ += decision + '\n'; }
  /// The same for two conditions exactly if all other keys and all decisions are.
  std::string shape() const;

 private:
  friend Setup;

  std::set<std::string> lane_keys_;
  std::string decisions_;
  std::optional<Field> choices_;
};

/// Whether the run file, or one of its groups, gives the key.
bool anyone_sets(Setup& setup, const std::string& key);

/// Lets `output.variables` name an agent value by its key. In a bandit there may be one for each
/// arm.
void make_recordable(Setup& setup, const std::string& key, const std::vector<AgentValue>& by_arm);

}  // namespace credence
