#include "model/agent_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/table.hpp"
#include "core/text.hpp"
#include "model/hypotheses.hpp"

namespace credence {
namespace {

template <class Draw>
AgentValue drawn(const RandomKey& key, double low, double high, double distinct, Draw draw) {
  const auto at = [key, draw](const AgentId& agent) {
    Stream stream(key, agent.replicate, agent.number);
    return draw(stream);
  };
  return {at, low, high, distinct};
}

AgentValue uniform(const Setting& setting, const Range& range, const RandomKey& key) {
  const std::vector<double> ends = setting.numbers(range);
  if (ends.size() != 2 || ends[0] > ends[1]) setting.fail("must be [low, high], with low <= high");
  const double low = ends[0], high = ends[1];
  if (low == high) return AgentValue::constant(low);
  if (range.whole) {
    const auto count = static_cast<std::uint64_t>(high - low + 1);
    return drawn(key, low, high, double(count), [=](Stream& s) { return low + s.below(count); });
  }
  return drawn(key, low, high, infinity,
               [=](Stream& s) { return math::min(low + (high - low) * s.uniform(), high); });
}

AgentValue choice(const Setting& table, const Range& range, const RandomKey& key) {
  const std::vector<double> options = table.at("choice").numbers(range);
  if (options.empty()) table.at("choice").fail("needs at least one value");
  const Setting* weights = table.find("weights");
  std::vector<double> sums =
      weights ? weights->numbers(Range::non_negative()) : std::vector<double>(options.size(), 1);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  if (weights && (sums.size() != options.size() || !Range::positive().contains(sums.back()))) {
    weights->fail("needs one weight for each choice, and not all of them 0");
  }
  const auto [low, high] = std::ranges::minmax(options);
  return drawn(key, low, high, double(options.size()), [=](Stream& s) {
    return options[std::ranges::lower_bound(sums, s.uniform() * sums.back()) - sums.begin()];
  });
}

AgentValue continuous(const Setting& table, const Range& range, const RandomKey& key) {
  const Density density = Density::parse(table);
  const double a = density.parameters[0], b = density.parameters[1];
  AgentValue value;
  if (density.kind == Density::Kind::beta) {
    value = drawn(key, 0x1p-1000, 1 - 0x1p-53, infinity, [=](Stream& s) { return s.beta(a, b); });
  } else if (density.kind == Density::Kind::gamma) {
    const double beyond_any_draw = (a + 20 * std::sqrt(a) + 200) / b;
    value = drawn(key, 0x1p-1020, beyond_any_draw, infinity,
                  [=](Stream& s) { return math::max(s.gamma(a) / b, 0x1p-1020); });
  } else {
    value = drawn(key, -1e100, 1e100, infinity, [=](Stream& s) { return a + b * s.normal(); });
  }
  const bool unbounded = density.kind == Density::Kind::gamma && range.high <= 1;
  if (range.whole || unbounded || !range.contains(value.low) || !range.contains(value.high)) {
    table.fail(fmt::format("must be {}, and {} can give other values; try uniform or choice",
                           range.describe(), table.toml()));
  }
  return value;
}

AgentValue from_column(const Setting& name, const Range& range, const Roster& roster,
                       const std::vector<bool>& users) {
  const AgentColumn& column = roster.column(name);
  const auto is_read = [&](Agent a) { return users[a] || !is_missing(column.cells[a]); };
  // An agent who needs no value and has none borrows one, which leaves the bounds as they are.
  Agent lender = 0;
  while (lender + 1 < roster.agents && !is_read(lender)) ++lender;
  auto values = std::make_shared<std::vector<double>>(roster.agents);
  for (Agent a = 0; a < roster.agents; ++a)
    (*values)[a] = column.number(is_read(a) ? a : lender, range, *roster.names);
  std::vector<double> sorted = *values;
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return {[values](const AgentId& agent) { return (*values)[agent.number]; }, sorted.front(),
          sorted.back(), double(sorted.size())};
}

}  // namespace

const AgentColumn& Roster::column(const Setting& name) const {
  const AgentColumn* other_case = nullptr;
  std::vector<std::string> known;
  for (const AgentTable* table : tables) {
    for (const AgentColumn& column : *table) {
      if (column.name == name.text()) return column;
      if (!other_case && lower(column.name) == lower(name.text())) other_case = &column;
      known.push_back(column.name);
    }
  }
  if (other_case) return *other_case;
  name.fail(fmt::format(
      "is {}, but neither agents.file nor the network has such a column; {}", name.toml(),
      known.empty() ? "there are none" : fmt::format("there are: {}", fmt::join(known, ", "))));
}

std::vector<Agent> agents_named(const Setting& list, const Names& names) {
  std::vector<Agent> agents;
  for (const std::string& name : list.names()) {
    const std::optional<Agent> agent = names.find(name);
    if (!agent) list.fail(fmt::format("lists '{}', but no agent has that name", name));
    agents.push_back(*agent);
  }
  return agents;
}

std::string AgentValueReader::prefix(std::size_t group) const {
  return group == 0 ? "" : "groups." + groups_[group - 1] + '.';
}

const Setting* AgentValueReader::override_of(std::size_t group, const std::string& key) const {
  return group == 0 ? nullptr : settings_.find(prefix(group) + key);
}

// Whether the population's value of `key` has no bearing on the group.
bool AgentValueReader::replaces(std::size_t group, const std::string& key) const {
  const auto gives = [&](const std::string& own) {
    return settings_.peek(prefix(group) + own) ? 1 : 0;
  };
  // A beta prior has two forms, and half of one takes its other half from all of the other.
  const int counts = gives("belief.alpha") + gives("belief.beta");
  const int moments = gives("belief.mean") + gives("belief.strength");
  const int other_form = is_one_of(key, {"belief.alpha", "belief.beta"})      ? moments
                         : is_one_of(key, {"belief.mean", "belief.strength"}) ? counts
                                                                              : 0;
  return other_form == 2 || (other_form == 0 && gives(key) == 1);
}

// By agent, whether the setting can apply to it. Whoever no group names may be drawn into one.
std::vector<bool> AgentValueReader::possible_users(const Setting& setting,
                                                   const std::string& key) const {
  std::size_t owner = groups() - 1;
  while (!setting.key.starts_with(prefix(owner))) --owner;
  std::vector<bool> applies{owner == 0 || std::ranges::count(named_, owner) == 0};
  for (std::size_t group = 1; group < groups(); ++group)
    applies.push_back(owner == 0 ? !replaces(group, key) : group == owner);
  std::vector<bool> users(roster_.agents, true);
  for (std::size_t a = 0; a < named_.size(); ++a) users[a] = applies[named_[a]];
  return users;
}

AgentValue AgentValueReader::parse(const Setting& setting, const std::string& key,
                                   const Range& range, std::size_t arm) const {
  if (!setting.is_table()) return AgentValue::constant(setting.number(range));
  setting.allow_only({"uniform", "normal", "beta", "gamma", "choice", "weights", "column"});
  const bool weighted = setting.find("weights") != nullptr;
  if (setting.fields().size() != (weighted ? 2 : 1) || (weighted && !setting.find("choice"))) {
    setting.fail("must name one of uniform, normal, beta, gamma, choice (with weights) and column");
  }
  const RandomKey random(seed_, Purpose::agent_value, key, arm);
  if (const Setting* ends = setting.find("uniform")) return uniform(*ends, range, random);
  if (const Setting* name = setting.find("column"))
    return from_column(*name, range, roster_, possible_users(setting, key));
  if (setting.find("choice")) return choice(setting, range, random);
  return continuous(setting, range, random);
}

AgentValue AgentValueReader::with_overrides(const AgentValue& base, const std::string& key,
                                            const Range& range, std::size_t arm) const {
  std::vector<AgentValue> values(groups(), base);
  bool overridden = false;
  for (std::size_t group = 1; group < groups(); ++group) {
    if (const Setting* setting = override_of(group, key)) {
      values[group] = parse(*setting, key, range, arm);
      overridden = true;
    }
  }
  return overridden ? by_group(std::move(values)) : base;
}

AgentValue by_group(std::vector<AgentValue> values) {
  if (values.size() == 1) return values[0];
  AgentValue merged{{}, infinity, -infinity, 0};
  for (const AgentValue& value : values) {
    merged.low = std::fmin(merged.low, value.low);
    merged.high = std::fmax(merged.high, value.high);
    merged.distinct += value.distinct;
  }
  merged.at = [values = std::move(values)](const AgentId& id) { return values[id.group].at(id); };
  return merged;
}

}  // namespace credence
