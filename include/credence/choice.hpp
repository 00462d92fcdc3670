// A choice rule: which option an agent of a bandit takes.
//
// The rule gives each option a value, and the agent takes the highest. A tie goes to the known
// option, or else to chance.
#pragma once

#include <credence/family.hpp>
#include <credence/inbox.hpp>
#include <credence/setup.hpp>

namespace credence {

/// A subclass reads its keys from a `Setup&` in its constructor, and may set the members below.
class Choice {
 public:
  virtual ~Choice() = default;

  /// In a column of choices, where any other value is an arm.
  static constexpr double known = -1, not_yet = -2;

  /// The chance that an agent takes any option at random instead.
  std::optional<Parameter> exploration;
  /// The rule has a `heed`.
  bool hears_sources = false;

  /// Writes `values[arm]` for each arm. One more column follows, which holds what the known option
  /// pays, or minus infinity if there is none.
  virtual void appraise(const Agents& agents, Columns values) const = 0;
  /// Changes the values by what was chosen in the last step, which is the only number of a message.
  virtual void heed(const Agents& /*agents*/, const Inbox& /*choices*/, Columns /*values*/) const {}
};

using ChoiceFactory = std::function<std::unique_ptr<Choice>(Setup&)>;

/// Makes `choice.rule = name` available.
void add_choice(const std::string& name, ChoiceFactory make);

template <class Type>
void add_choice(const std::string& name) {
  add_choice(name, [](Setup& setup) { return std::make_unique<Type>(setup); });
}

}  // namespace credence
