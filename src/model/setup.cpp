#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <credence/family.hpp>
#include <credence/setup.hpp>

#include "model/agent_values.hpp"

namespace credence {

AgentValue Setup::agent_value(const std::string& key, const Range& range,
                              std::optional<double> fallback) {
  const Setting& base = fallback ? settings.get(key, *fallback) : settings.get(key);
  return reader.with_overrides(reader.parse(base, key, range), key, range);
}

Parameter Setup::parameter(AgentValue value) {
  parameters_.push_back(std::move(value));
  return {parameters_.size() - 1};
}

void Setup::require_family(const std::vector<std::string>& families,
                           const std::string& instead) const {
  if (std::ranges::find(families, family->name) != families.end()) return;
  const Setting& rule = settings.get("social.rule", "average");
  rule.fail(fmt::format("is {}, which is for {} beliefs and means nothing for {} ones; use {}",
                        rule.toml(), fmt::join(families, " or "), family->name, instead));
}

}  // namespace credence
