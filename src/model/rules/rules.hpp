// The built-in rules. Each has a file here, and a line in model/catalogue.cpp.
#pragma once

#include <credence/rule.hpp>

#include "model/promises.hpp"

namespace credence {

std::unique_ptr<Rule> make_none(Setup& setup);
std::unique_ptr<Rule> make_average(Setup& setup);
std::unique_ptr<Rule> make_bounded_confidence(Setup& setup);
std::unique_ptr<Rule> make_geometric_odds(Setup& setup);
std::unique_ptr<Rule> make_multiplicative_odds(Setup& setup);
std::unique_ptr<Rule> make_linear(Setup& setup);
std::unique_ptr<Rule> make_geometric(Setup& setup);
std::unique_ptr<Rule> make_multiplicative(Setup& setup);
std::unique_ptr<Rule> make_evidence(Setup& setup);
std::unique_ptr<Rule> make_mistrust(Setup& setup);

}  // namespace credence
