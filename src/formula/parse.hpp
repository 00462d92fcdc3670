// From the text of a formula to its value in a graph. docs/formulas.md describes the language.
#pragma once

#include <string_view>

#include "formula/graph.hpp"

namespace credence::formula {

inline constexpr std::size_t longest_formula = 4000;  // bytes
inline constexpr std::size_t deepest_nesting = 50;    // of brackets, signs and powers

/// What a formula may name.
struct Scope {
  /// Names the streams of its `uniform()` and `normal()`.
  std::string key;
  /// Whether it has a value for each agent or for each link.
  Level level = Level::agent;
  std::map<std::string, Value> names;
  /// Names and functions that it may not use, each with the end of a sentence that says why:
  /// "is known only in a bandit".
  std::map<std::string, std::string> barred;
  /// `group` is a number, which stands for one of these names.
  std::vector<std::string> groups;
};

/// Throws an InputError that states the problem, and then shows the formula with a mark under it.
Value parse(std::string_view text, const Scope& scope, Graph& graph);

/// Whether a formula would read `word` as a name: it is well formed, and no word of the language.
bool can_be_name(std::string_view word);

}  // namespace credence::formula
