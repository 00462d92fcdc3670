// A rule: how an agent combines its belief with its sources'.
//
// Every agent *sends* a message of a few numbers, and then *absorbs* the messages of itself and its
// sources. In a bandit both happen once for each arm. A rule keeps nothing between calls, except in
// columns from `Setup::memory`.
#pragma once

#include <credence/family.hpp>
#include <credence/inbox.hpp>
#include <credence/setup.hpp>

namespace credence {

/// The columns of the messages in `Rule::count_links`.
enum Standing : std::size_t {
  standing_mean,
  standing_camp,     // 1 if the agent is right, -1 if it has settled on something wrong, else 0
  standing_counted,  // 1 or 0
  standing_columns
};

/// A subclass reads its keys from a `Setup&` in its constructor, and may set the members below.
class Rule {
 public:
  virtual ~Rule() = default;

  /// For the commonest messages the engine needs no `send`, and is faster without.
  enum class Sends { own_message, mean, evidence, packed_evidence };
  Sends sends = Sends::own_message;
  /// How many numbers a message holds: 2 (total and size) for the evidence, 1 if it is packed.
  std::size_t channels = 1;
  /// The agent's own observation waits for the exchange, where the rule takes it in.
  bool pools_evidence = false;
  /// The rule also changes agents who listen to nobody. Otherwise they keep every bit.
  bool acts_alone = false;
  /// Agents absorb one after another, in agent order, and may rewrite their own message.
  bool sequential = false;
  /// The rule can lock agents apart, and has a `count_links`.
  bool polarizes = false;
  /// Once locked apart, agents who have given up experimenting stay so.
  bool polarizes_for_good = false;

  /// Called with the priors, before the first step.
  virtual void start(const Agents& /*agents*/) const {}
  virtual void send(const Agents& /*agents*/, Columns /*message*/) const {}
  virtual void absorb(const Agents& agents, const Inbox& inbox) const = 0;

  /// The belief's columns for the record, if the rule keeps them scaled.
  virtual Columns true_belief(const Agents& agents) const { return agents.belief(); }
  /// Adds to `open` for each link over which an agent can still be swayed, and to `barred` for each
  /// that the rule has cut. With some barred and none open, the outcome is polarized.
  virtual void count_links(const Agents& /*agents*/, const Inbox& /*standings*/,
                           double /*tolerance*/, double* /*open*/, double* /*barred*/) const {}
};

using RuleFactory = std::function<std::unique_ptr<Rule>(Setup&)>;

/// Makes `social.rule = name` available.
void add_rule(const std::string& name, RuleFactory make);

template <class Type>
void add_rule(const std::string& name) {
  add_rule(name, [](Setup& setup) { return std::make_unique<Type>(setup); });
}

}  // namespace credence
