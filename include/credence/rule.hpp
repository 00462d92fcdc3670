// A rule: how an agent combines its belief with its sources'.
//
// Every agent *sends* a message of a few numbers, and then *absorbs* the messages of itself and its
// sources. In a bandit both happen once for each arm. A rule keeps nothing between calls, except in
// the fields that it declares with `Setup`.
#pragma once

#include <credence/family.hpp>
#include <credence/inbox.hpp>
#include <credence/setup.hpp>

namespace credence {

/// A subclass reads its keys from a `Setup&` in its constructor, and may set the members below.
class Rule {
 public:
  virtual ~Rule() = default;

  /// The commonest messages need no `send`, and are faster without. They set `channels` themselves.
  enum class Sends { own_message, mean, evidence };
  Sends sends = Sends::own_message;
  /// How many numbers a message holds.
  std::size_t channels = 1;
  /// The agent's own observation waits for the exchange, where the rule takes it in.
  bool pools_evidence = false;
  /// The rule also changes agents who listen to nobody. Otherwise they keep every bit.
  bool acts_alone = false;
  /// Without this, a `social.self_weight` other than 1 is refused as unused.
  bool uses_weights = true;
  /// Agents absorb one after another, in agent order, and may rewrite their own message.
  bool sequential = false;

  /// Called with the priors. An event may call it again, for memories and links that are new.
  virtual void start(const Agents& /*agents*/) const {}
  virtual void send(const Agents& /*agents*/, Columns /*message*/) const {}
  virtual void absorb(const Agents& agents, const Inbox& inbox) const = 0;
};

/// A rule that hears means and sets means. Each agent stays as confident as it was.
class MeanRule : public Rule {
 public:
  explicit MeanRule(Setup& setup) {
    setup.require_family({"beta", "gamma", "normal"}, "\"linear\" or \"geometric\"");
    sends = Sends::mean;
  }

  /// Writes each agent's new mean.
  virtual void pool(const Agents& agents, const Inbox& inbox, double* means) const = 0;

  void absorb(const Agents& agents, const Inbox& inbox) const final {
    double* means = agents.scratch()[0];
    pool(agents, inbox, means);
    agents.family().set_means(agents, means);
  }
};

using RuleFactory = std::function<std::unique_ptr<Rule>(Setup&)>;

/// Makes `social.rule = name` available.
void add_rule(const std::string& name, RuleFactory make);

template <class Type>
void add_rule(const std::string& name) {
  add_rule(name, [](Setup& setup) { return std::make_unique<Type>(setup); });
}

}  // namespace credence
