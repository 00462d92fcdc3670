// Groups with a `social.rule` or a `choice.rule` of their own.
//
// To the rest of the model a mix is one rule. Every agent sends what each of the rules needs, so a
// listener hears its sources in its own way, whatever rule they follow.
#pragma once

#include <credence/choice.hpp>
#include <credence/rule.hpp>

#include "model/assembly.hpp"

namespace credence {

/// A rule or a choice rule, and those who follow it.
template <class Part>
struct Followed {
  std::unique_ptr<Part> part;
  const Setting* named_by;
  std::vector<bool> groups;  // by exclusive group, with `rest` first
};

/// A rule that is made of others.
class Mix {
 public:
  virtual const Rule& of_group(std::size_t group) const = 0;

 protected:
  ~Mix() = default;
};

/// The rule that a group follows.
const Rule& rule_of_group(const Rule& rule, std::size_t group);

/// Refuses a mix that means nothing.
std::unique_ptr<Rule> mix(Assembly& setup, std::vector<Followed<Rule>> rules);
std::unique_ptr<Choice> mix(Assembly& setup, std::vector<Followed<Choice>> choices);

}  // namespace credence
