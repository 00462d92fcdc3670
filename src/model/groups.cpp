#include "model/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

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

// The first key by which a group changes its members, and so has to have them for itself.
const Setting* first_change(Settings& settings, const std::string& prefix) {
  const Setting& counts = settings.get(prefix + "counted", true);
  if (!counts.flag()) return &counts;
  // A misplaced override, such as alpha for belief.alpha, counts too, and so gets its advice.
  constexpr std::array selecting{"names",  "count",  "share",   "highest_degree", "lowest_degree",
                                 "column", "equals", "counted", "exclusive"};
  for (const Setting* setting : settings.under(prefix)) {
    if (std::ranges::count(selecting, setting->key.substr(prefix.size())) == 0) return setting;
  }
  return nullptr;
}

bool is_exclusive(Settings& settings, const std::string& prefix) {
  const Setting *change = first_change(settings, prefix),
                *stated = settings.find(prefix + "exclusive");
  if (change && stated && !stated->flag()) {
    stated->fail(fmt::format("cannot be false, since {} changes the group's members; remove one",
                             change->key));
  }
  return change || (stated && stated->flag());
}

}  // namespace

Groups::Groups(Settings& settings, std::uint64_t seed, const Roster& roster) {
  for (const std::string& name : group_names(settings)) {
    const std::string prefix = "groups." + name + '.';
    Selector selector(settings, name, seed, roster);
    const bool exclusive = is_exclusive(settings, prefix);
    (exclusive ? names_ : view_names_).push_back(name);
    (exclusive ? selectors_ : view_selectors_).push_back(std::move(selector));
    if (exclusive) counted_.push_back(settings.get(prefix + "counted", true).flag());
  }
  filling_order_.resize(selectors_.size());
  std::iota(filling_order_.begin(), filling_order_.end(), 0);
  std::ranges::stable_sort(filling_order_, {}, [&](std::size_t index) {
    return std::pair(selectors_[index].by, selectors_[index].pool.empty());
  });
  line_up_shares(seed);
  check_overlaps(roster);
  check_room(settings, roster.agents);
}

void Groups::line_up_shares(std::uint64_t seed) {
  for (auto next = selectors_.begin(); next != selectors_.end(); ++next) {
    if (!next->share) continue;
    double shares = 0;
    for (auto earlier = selectors_.begin(); earlier != next; ++earlier) {
      if (earlier->share && earlier->pool == next->pool) shares += *earlier->share;
    }
    next->before = shares * double(next->pool_size);
    shares += *next->share;
    next->through = shares * double(next->pool_size);
    next->rounding = {seed, Purpose::group, 1};
    if (shares <= 1 + 1e-9) continue;
    next->setting.fail(fmt::format("brings the groups' shares to {:.9g}, which is over 1", shares));
  }
}

// Two lists of names, or two columns, have the same claim to an agent.
void Groups::check_overlaps(const Roster& roster) const {
  for (const Selector::By way : {Selector::By::names, Selector::By::column}) {
    std::vector<std::uint8_t> holders;
    for (std::size_t index = 0; index < selectors_.size(); ++index) {
      if (selectors_[index].by != way) continue;
      holders.resize(roster.agents);
      for (Agent agent = 0; agent < roster.agents; ++agent) {
        if (!selectors_[index].admits(agent)) continue;
        if (const std::uint8_t first = std::exchange(holders[agent], index + 1)) {
          selectors_[index].setting.fail(fmt::format(
              "takes agent '{}', who is in the group {}; groups that override a value, are "
              "uncounted or are exclusive do not overlap",
              roster.names->text(agent), names_[first - 1]));
        }
      }
    }
  }
}

void Groups::check_room(Settings& settings, Agent agents) const {
  double taken = 0, uncounted = 0;
  for (const std::size_t index : filling_order_) {
    const Selector& selector = selectors_[index];
    const double wanted = selector.mean_count();
    // A column takes whoever is left.
    const bool yields = selector.by == Selector::By::column;
    const double members = yields ? std::min(wanted, agents - taken) : wanted;
    if ((taken += members) > agents * (1 + 1e-9)) {
      selector.setting.fail(fmt::format(
          "brings the groups to {}, but there are only {}",
          credence::counted(std::uint64_t(std::ceil(taken * (1 - 1e-9))), "agent"), agents));
    }
    uncounted += counted_[index + 1] ? 0 : members;
    if (uncounted <= agents - 1 + 1e-6) continue;
    settings.get("groups." + names_[index] + ".counted").fail("leaves no agent in the population");
  }
}

bool Groups::may_hold(std::size_t group, Agent agent) const {
  for (const std::size_t index : filling_order_) {
    const Selector& selector = selectors_[index];
    if (index + 1 == group) return selector.admits(agent);
    if (selector.takes_all() && selector.admits(agent)) return false;
  }
  return true;
}

Membership Groups::assign(const Network& network, std::uint32_t replicate,
                          const Ranks& ranks) const {
  const Interval held = network.held();
  const Ranks holders = network.is_whole() ? Ranks() : ranks;
  Membership membership;
  if (selectors_.empty() && view_selectors_.empty()) return membership;
  std::vector<std::uint8_t> groups(held.size());
  for (const Selector& selector : view_selectors_) {
    std::vector<bool>& members = membership.views.emplace_back(held.size());
    for (const Agent agent : selector.pick(network, replicate, groups, holders)) {
      members[agent - held.first] = true;
    }
  }
  for (const std::size_t index : filling_order_) {
    for (const Agent agent : selectors_[index].pick(network, replicate, groups, holders)) {
      groups[agent - held.first] = index + 1;
    }
  }
  if (!selectors_.empty()) membership.groups = std::move(groups);
  return membership;
}

}  // namespace credence
