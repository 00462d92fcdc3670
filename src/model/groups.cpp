#include "model/groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "core/text.hpp"

namespace credence {
namespace {

constexpr std::size_t most_groups = 100;

std::vector<std::string> group_names(const Settings& settings) {
  constexpr std::string_view section = "groups.";
  std::vector<std::string> names;
  for (const Setting* setting : settings.under(section)) {
    const std::string rest = setting->key.substr(section.size());
    const std::string name = rest.substr(0, rest.find('.'));
    if (name == rest) setting->fail("belongs in a named group, such as [groups.zealots]");
    if (name == "rest") setting->fail("names the group \"rest\", which is for agents in no group");
    if (name.empty() || name.find('/') != std::string::npos) {
      setting->fail("needs a group name that is not empty and has no /");
    }
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    if (names.size() > most_groups) setting->fail(fmt::format("passes {} groups", most_groups));
  }
  // Groups take agents in turn, and a sweep or --set can change the order in which keys come.
  std::ranges::sort(names);
  return names;
}

const Setting& selector_of(Settings& settings, const std::string& prefix) {
  const std::vector<std::string> ways{"share",         "count", "highest_degree",
                                      "lowest_degree", "names", "column"};
  std::vector<std::string> keys;
  keys.reserve(ways.size());
  for (const std::string& way : ways) keys.push_back(prefix + way);
  if (const Setting* selector = settings.one_of(keys)) return *selector;
  settings.under(prefix)[0]->fail(fmt::format(
      "is in a group that selects no agents; give it one of {}", fmt::join(ways, ", ")));
}

std::vector<Agent> matching_members(const Setting& name, const Setting& wanted,
                                    const Roster& roster) {
  const AgentColumn& column = roster.column(name);
  std::vector<Agent> members;
  for (Agent agent = 0; agent < roster.agents; ++agent) {
    if (column.equals(agent, wanted)) members.push_back(agent);
  }
  if (members.empty()) {
    wanted.fail(fmt::format("is {}, which no agent has as its {}", wanted.toml(), column.name));
  }
  return members;
}

// The bound that exactly `count` of all ranks' distinct keys lie below, by bisection.
std::uint64_t bound_of_smallest(const std::vector<std::uint64_t>& keys, std::uint64_t count,
                                const Ranks& ranks) {
  std::uint64_t low = 0, high = UINT64_MAX;
  while (count > 0) {
    const std::uint64_t bound = high - (high - low) / 2;
    const std::uint64_t below =
        ranks.sum(std::ranges::count_if(keys, [=](std::uint64_t key) { return key < bound; }));
    if (below == count) return bound;
    (below < count ? low : high) = bound;
  }
  return 0;
}

}  // namespace

Groups::Groups(Settings& settings, std::uint64_t seed, const Roster& roster)
    : names_(group_names(settings)) {
  std::uint64_t taken = 0, uncounted = 0, rounded_up = 0;
  double shares = 0;
  for (std::size_t g = 1; g <= names_.size(); ++g) {
    const auto group = static_cast<std::uint8_t>(g);
    const std::string prefix = "groups." + names_[g - 1] + '.';
    const Setting& selector = selector_of(settings, prefix);
    const std::string way = selector.key.substr(prefix.size());
    std::uint64_t count = 0;
    if (way == "names") {
      count = place(selector, agents_named(selector, *roster.names), group, roster);
    } else if (way == "column") {
      const Setting& wanted = settings.get(prefix + "equals");
      count = place(selector, matching_members(selector, wanted, roster), group, roster);
    } else {
      if (way == "share") {
        const double share = selector.number(Range::probability());
        if ((shares += share) > 1 + 1e-9) {
          selector.fail(
              fmt::format("brings the groups' shares to {:.9g}, which is over 1", shares));
        }
        count = std::llround(share * roster.agents);
        // Shares that sum to 1 must fit, however they round.
        if (taken + count <= roster.agents + rounded_up++) {
          count = std::min<std::uint64_t>(count, roster.agents - taken);
        }
      } else {
        count = selector.count(0, roster.agents);
      }
      const auto by = way == "highest_degree"  ? Selection::By::highest_degree
                      : way == "lowest_degree" ? Selection::By::lowest_degree
                                               : Selection::By::chance;
      selections_.push_back({by, group, count, {seed, Purpose::group, names_[g - 1]}});
    }
    if ((taken += count) > roster.agents) {
      selector.fail(fmt::format("brings the groups to {}, but there are only {}",
                                credence::counted(taken, "agent"), roster.agents));
    }
    const Setting& counts = settings.get(prefix + "counted", true);
    counted_.push_back(counts.flag());
    uncounted += counts.flag() ? 0 : count;
    if (uncounted == roster.agents) counts.fail("leaves no agent in the population");
  }
  std::stable_partition(selections_.begin(), selections_.end(),
                        [](const Selection& one) { return one.by != Selection::By::chance; });
}

std::uint64_t Groups::place(const Setting& selector, const std::vector<Agent>& members,
                            std::uint8_t group, const Roster& roster) {
  named_.resize(roster.agents);
  for (const Agent agent : members) {
    if (named_[agent] != 0 && named_[agent] != group) {
      selector.fail(fmt::format("takes agent '{}', who is in the group {}; groups do not overlap",
                                roster.names->text(agent), names_[named_[agent] - 1]));
    }
    named_[agent] = group;
  }
  return std::ranges::count(named_, group);
}

std::vector<std::uint8_t> Groups::assign(const Network& network, std::uint32_t replicate,
                                         const Ranks& ranks) const {
  if (names_.empty()) return {};
  const Block held = network.held();
  const Ranks holders = network.is_whole() ? Ranks() : ranks;
  std::vector<std::uint8_t> groups(held.size());
  if (!named_.empty()) std::copy_n(named_.data() + held.first, held.size(), groups.begin());
  std::vector<std::uint64_t> keys(held.size());
  for (const auto& [by, group, count, key] : selections_) {
    const auto degrees =
        by == Selection::By::chance ? std::vector<Agent>() : count_listeners(network, holders);
    for (std::size_t i = 0; i < held.size(); ++i) {
      const auto agent = static_cast<Agent>(held.first + i);
      const std::uint64_t score = by == Selection::By::chance ? Stream(key, replicate, agent).bits()
                                  : by == Selection::By::lowest_degree ? degrees[i]
                                                                       : ~degrees[i];
      keys[i] = groups[i] == 0 ? score << 32 | agent : UINT64_MAX;
    }
    const std::uint64_t bound = bound_of_smallest(keys, count, holders);
    for (std::size_t i = 0; i < held.size(); ++i) {
      if (keys[i] < bound) groups[i] = group;
    }
  }
  return groups;
}

}  // namespace credence
