// What `average` and `bounded-confidence` share: they pool means, and may be anchored to the prior
// mean, as in Friedkin and Johnsen's model.
#pragma once

#include "model/rules/rules.hpp"

namespace credence {

class MeanRule : public Rule, public MovesMeans {
 public:
  explicit MeanRule(Setup& setup) {
    setup.require_family({"beta", "gamma", "normal"}, "\"linear\" or \"geometric\"");
    sends = Sends::mean;
    const AgentValue anchor = setup.agent_value("social.anchor", Range::probability(), 0);
    acts_alone = anchor.high > 0;
    if (!acts_alone) return;
    anchor_ = setup.parameter(anchor);
    prior_mean_ = setup.memory();
  }

  void start(const Agents& agents) const override {
    if (acts_alone) agents.family().means(agents, agents[prior_mean_]);
  }

 protected:
  /// A column to pool the means in, before `adopt`.
  static Columns room(const Agents& agents) {
    return agents.new_means() ? Columns{agents.new_means(), 0, 1} : agents.scratch();
  }

  void adopt(const Agents& agents, double* pooled) const {
    if (acts_alone) {
      agents.each([pooled, anchor = agents[anchor_], prior = agents[prior_mean_]](std::size_t i) {
        pooled[i] = anchor[i] * prior[i] + (1 - anchor[i]) * pooled[i];
      });
    }
    if (!agents.new_means()) agents.family().set_means(agents, pooled);
  }

 private:
  Parameter anchor_;
  Memory prior_mean_;
};

}  // namespace credence
