// `choice.conformity`: agents like to choose what their sources chose, as in Weatherall and
// O'Connor's model.
#pragma once

#include "model/assembly.hpp"
#include "model/promises.hpp"
#include "model/stages/choosing.hpp"

namespace credence {

/// Any choice rule, with conformity added to its values.
class Conformity final : public Choice, public Wilful {
 public:
  /// Returns `rule` itself if nobody is given the key. With it, even at 0, agents are judged by
  /// their choices, so that a sweep compares like with like.
  static std::unique_ptr<Choice> add_to(Assembly& setup, std::unique_ptr<Choice> rule);
  Conformity(Assembly& setup, std::unique_ptr<Choice> rule);

  void appraise(const Agents& agents, Columns values) const override {
    rule_->appraise(agents, values);
  }

  /// In place of `choosing_stages`. `up` has the links of this step, if they are not all there.
  Stages stages(Setup& setup, const KnownOption& known, const std::vector<Field>& state,
                const std::optional<Weighing>& up) const;

 private:
  void vote(const Agents& agents, Columns votes) const;
  void add_votes(const Agents& agents, const Inbox& inbox, Columns values) const;

  std::unique_ptr<Choice> rule_;
  Parameter strength_;
  Field choices_;
  std::size_t arms_;
  bool has_known_, is_sequential_;
};

}  // namespace credence
