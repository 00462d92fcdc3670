// What the rule and the choice called `formula` share with the stages that do their work.
#pragma once

#include <credence/rule.hpp>

namespace credence {

/// The fields that they declare, and that the stages fill.
inline constexpr const char* means_field = "formula's means";
inline constexpr const char* values_field = "formula's values";

/// False for a mix of rules, even if one of them is.
bool is_formula_rule(const Rule& rule);

}  // namespace credence
