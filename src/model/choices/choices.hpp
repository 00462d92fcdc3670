// The built-in choice rules. Each has a line in model/catalogue.cpp.
#pragma once

#include <credence/choice.hpp>

namespace credence {

std::unique_ptr<Choice> make_greedy(Setup& setup);
std::unique_ptr<Choice> make_epsilon_greedy(Setup& setup);
std::unique_ptr<Choice> make_thompson(Setup& setup);

}  // namespace credence
