// The worlds, choices and rules that a run file can name: the built-in ones, and those that users
// add.
#pragma once

#include <credence/choice.hpp>
#include <credence/rule.hpp>
#include <credence/world.hpp>

namespace credence {

std::unique_ptr<World> make_world(Setup& setup);
std::unique_ptr<Choice> make_choice(Setup& setup);
std::unique_ptr<Rule> make_rule(Setup& setup);

}  // namespace credence
