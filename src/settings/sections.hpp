// Which tables of a run file hold further keys, and which are values, as a distribution is.
#pragma once

#include <credence/settings.hpp>

namespace credence {

/// The keys in a table of sections, each under its dotted name.
std::vector<Setting> flatten(const Setting& table);

/// The key whose value holds this one: `belief.alpha` for `belief.alpha.uniform`, and for itself.
std::string holder_of(const std::string& key);

/// Puts `belief.alpha.uniform = x` into the value of `belief.alpha`, beside its other fields.
Setting nest(Setting setting, const Settings& base);

}  // namespace credence
