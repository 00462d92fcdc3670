// `agents.active`: an agent who is away keeps its belief, and does not experiment, speak, listen or
// count.
#pragma once

#include "model/stages/learning.hpp"
#include "model/stages/outage.hpp"

namespace credence {

class Presence {
 public:
  /// Empty if everyone is active. Otherwise it takes the others' links down, and sets the size of
  /// their experiments to 0.
  static std::optional<Presence> read(Assembly& setup, const SelfWeight& self_weight,
                                      Pooling& pooling);

  /// 1 or 0.
  Parameter active() const { return active_; }
  /// Of the links that are left.
  const Weighing& weighing() const { return outage_.weighing(); }

  /// They work out the weights, which stay as they are while the network does.
  Stages weighing_links() const;
  /// Follows the experiment.
  Stage withholding(const World& world, const Observation& observation) const;
  /// Gives the inactive listeners' links their `old` values in place of the `next`.
  void spare_links(const Agents& agents, const double* old, double* next) const;
  /// Sets their values to 0, since a formula may give anything for them.
  void blank(const Agents& agents, double* values) const;
  /// Puts stages around those of a step, which leave these fields of the absent as they were.
  Stages sparing(Assembly& setup, const std::vector<Field>& fields, const Stages& step) const;

 private:
  Presence(Assembly& setup, const AgentValue& active, const SelfWeight& self_weight,
           Pooling& pooling);

  Parameter active_;
  Field told_;
  Outage outage_;
};

/// `value` for the agents whose `factor` is 1, and 0 for those whose `factor` is 0.
AgentValue only_where(const AgentValue& factor, const AgentValue& value);

}  // namespace credence
