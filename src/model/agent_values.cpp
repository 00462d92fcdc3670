#include "model/agent_values.hpp"

#include <fmt/format.h>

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
                       const std::function<bool(Agent)>& applies) {
  const AgentColumn& column = roster.column(name);
  const auto is_read = [&](Agent a) { return !is_missing(column.cells[a]) || applies(a); };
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

std::string AgentValueReader::prefix(std::size_t group) const {
  return group == 0 ? "" : "groups." + groups_.names()[group - 1] + '.';
}

const Setting* AgentValueReader::override_of(std::size_t group, const std::string& key) const {
  const bool is_asked = group > 0 && (audience.empty() || audience[group]);
  return is_asked ? settings_.find(prefix(group) + key) : nullptr;
}

bool AgentValueReader::all_override(const std::string& key) const {
  for (std::size_t group = 0; group < audience.size(); ++group) {
    if (audience[group] && !override_of(group, key)) return false;
  }
  return !audience.empty();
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

// Whether the setting can apply to an agent, in any replicate.
std::function<bool(Agent)> AgentValueReader::applies_to(const Setting& setting,
                                                        const std::string& key) const {
  std::size_t owner = groups() - 1;
  while (!setting.key.starts_with(prefix(owner))) --owner;
  std::vector<std::size_t> users{owner};
  for (std::size_t group = 1; owner == 0 && group < groups(); ++group) {
    if (!replaces(group, key) && (audience.empty() || audience[group])) users.push_back(group);
  }
  return [this, users](Agent agent) {
    return std::ranges::any_of(users, [&](auto group) { return groups_.may_hold(group, agent); });
  };
}

AgentValue AgentValueReader::parse(const Setting& setting, const std::string& key,
                                   const Range& range, std::size_t arm) const {
  const bool takes_flags =
      range.whole && range.low == yes_or_no.low && range.high == yes_or_no.high;
  if (takes_flags && !setting.is_table() && !setting.is_number()) {
    return AgentValue::constant(setting.flag() ? 1 : 0);
  }
  if (!setting.is_table()) return AgentValue::constant(setting.number(range));
  setting.allow_only({"uniform", "normal", "beta", "gamma", "choice", "weights", "column"});
  const bool weighted = setting.find("weights") != nullptr;
  if (setting.fields().size() != (weighted ? 2 : 1) || (weighted && !setting.find("choice"))) {
    setting.fail("must name one of uniform, normal, beta, gamma, choice (with weights) and column");
  }
  const RandomKey random(seed_, Purpose::agent_value, key, arm);
  if (const Setting* ends = setting.find("uniform")) return uniform(*ends, range, random);
  if (const Setting* name = setting.find("column"))
    return from_column(*name, range, roster_, applies_to(setting, key));
  if (setting.find("choice")) return choice(setting, range, random);
  return continuous(setting, range, random);
}

AgentValue AgentValueReader::with_overrides(const AgentValue& base, const std::string& key,
                                            const Range& range, std::size_t arm) const {
  std::vector<AgentValue> values(groups(), base);
  bool overridden = false;
  for (std::size_t group = 1; group < groups(); ++group) {
    if (const Setting* setting = override_of(group, key)) {
      const AgentValue own = parse(*setting, key, range, arm);
      if (groups_.is_empty(group)) continue;
      values[group] = own;
      overridden = true;
    }
  }
  return overridden ? by_group(std::move(values)) : base;
}

double AgentValueReader::mean_of(const std::string& key, const Range& range) const {
  const double base = mean_of(settings_.get(key), key, range);
  double mean = base;
  for (std::size_t group = 1; group < groups(); ++group) {
    const Setting* own = override_of(group, key);
    if (own)
      mean += (mean_of(*own, key, range) - base) * groups_.usual_size(group) / roster_.agents;
  }
  return mean;
}

double AgentValueReader::mean_of(const Setting& setting, const std::string& key,
                                 const Range& range) const {
  if (!setting.is_table()) return setting.number(range);
  if (const Setting* ends = setting.find("uniform")) {
    return std::midpoint(ends->numbers()[0], ends->numbers()[1]);
  }
  if (const Setting* options = setting.find("choice")) {
    const std::vector<double> values = options->numbers();
    const Setting* given = setting.find("weights");
    const auto weights = given ? given->numbers() : std::vector<double>(values.size(), 1);
    return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) /
           std::accumulate(weights.begin(), weights.end(), 0.0);
  }
  if (!setting.find("column")) return Density::parse(setting).mean();
  const AgentValue column = parse(setting, key, range);
  double sum = 0;
  for (Agent agent = 0; agent < roster_.agents; ++agent) sum += column.of({agent, 0, 0});
  return sum / roster_.agents;
}

AgentValue by_group(std::vector<AgentValue> values) {
  if (values.size() == 1) return values[0];
  AgentValue merged{{}, infinity, -infinity, 0};
  for (const AgentValue& value : values) {
    merged.low = std::fmin(merged.low, value.low);
    merged.high = std::fmax(merged.high, value.high);
    merged.distinct += value.distinct;
  }
  merged.at = [values = std::move(values)](const AgentId& id) { return values[id.group].of(id); };
  return merged;
}

}  // namespace credence
