#include "model/selector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/vectorize.hpp>
#include <numeric>

#include "core/text.hpp"
#include "random/blocks.hpp"

namespace credence {
namespace {

// An agent's rank in a selection: a score above its number. The smallest are picked.
using Ticket = std::uint64_t;
constexpr Ticket no_ticket = UINT64_MAX;

std::vector<bool> matching(const Setting& name, const Setting& wanted, const Roster& roster) {
  const AgentColumn& column = roster.column(name);
  std::vector<bool> matches(roster.agents);
  for (Agent agent = 0; agent < roster.agents; ++agent) {
    matches[agent] = column.equals(agent, wanted);
  }
  if (std::ranges::count(matches, true) == 0) {
    wanted.fail(fmt::format("is {}, which no agent has as its {}", wanted.toml(), column.name));
  }
  return matches;
}

std::uint64_t count_below(const std::vector<Ticket>& tickets, Ticket bound, const Ranks& ranks) {
  std::uint64_t below = 0;
  dispatch([&] { below = std::ranges::count_if(tickets, [=](Ticket t) { return t < bound; }); });
  return ranks.sum(below);
}

// The bound that exactly `count` of all ranks' tickets lie below, by bisection.
Ticket bound_of_smallest(const std::vector<Ticket>& tickets, std::uint64_t count,
                         const Ranks& ranks) {
  Ticket low = 0, high = no_ticket;
  while (count > 0) {
    const Ticket bound = high - (high - low) / 2;
    const std::uint64_t below = count_below(tickets, bound, ranks);
    if (below == count) return bound;
    (below < count ? low : high) = bound;
  }
  return 0;
}

// The first word of each agent's stream.
std::vector<std::uint32_t> draws_of(const RandomKey& key, std::uint32_t replicate,
                                    Interval agents) {
  constexpr std::size_t piece = 512;
  std::array<std::uint32_t, piece> replicates, numbers, unused;
  replicates.fill(replicate);
  std::vector<std::uint32_t> draws((agents.size() + 7) / 8 * 8);
  for (std::size_t at = 0; at < draws.size(); at += piece) {
    const std::size_t count = std::min(piece, draws.size() - at);
    std::iota(numbers.data(), numbers.data() + count, agents.first + at);
    random_blocks(key, replicates.data(), numbers.data(), 0, count,
                  {&draws[at], unused.data(), unused.data(), unused.data()});
  }
  return draws;
}

// Ties at the cut go by chance. In agent order, the "hubs" of a ring would all be neighbours.
void rank_by_degree(std::vector<Ticket>& tickets, const std::vector<std::uint32_t>& scores,
                    std::uint64_t count, const Ranks& holders) {
  std::vector<Ticket> by_degree = tickets;
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    if (tickets[i] != no_ticket) by_degree[i] = Ticket{scores[i]} << 32 | std::uint32_t(tickets[i]);
  }
  const std::uint32_t cut = (bound_of_smallest(by_degree, count, holders) - 1) >> 32;
  for (std::size_t i = 0; i < tickets.size(); ++i) {
    if (tickets[i] == no_ticket) continue;
    const Ticket sure = std::uint32_t(tickets[i]), tied = tickets[i] | Ticket{1} << 32;
    tickets[i] = scores[i] < cut ? sure : scores[i] == cut ? tied : no_ticket;
  }
}

// 0.1 × 30 is a whole number, though its product is not.
double snapped(double count) {
  return std::abs(count - std::round(count)) <= 1e-9 * count ? std::round(count) : count;
}

}  // namespace

Selector::Selector(Settings& settings, const std::string& name, std::uint64_t seed,
                   const Roster& roster)
    : order(seed, Purpose::group, name), rounding(seed, Purpose::group, name, 1) {
  const std::string prefix = "groups." + name + '.';
  const Setting* way =
      settings.one_of({prefix + "share", prefix + "count", prefix + "highest_degree",
                       prefix + "lowest_degree", prefix + "names"});
  const bool by_names = way && way->key == prefix + "names";
  const Setting* column = by_names ? nullptr : settings.find(prefix + "column");
  if (!way && !column) {
    settings.under(prefix)[0]->fail(
        "is in a group that selects no agents; give it one of share, count, highest_degree, "
        "lowest_degree, names, column");
  }
  setting = way ? *way : *column;
  if (column) pool = matching(*column, settings.get(prefix + "equals"), roster);
  if (by_names) {
    by = By::names;
    pool.resize(roster.agents);
    for (const Agent agent : agents_named(setting, *roster.names)) pool[agent] = true;
  }
  pool_size = pool.empty() ? roster.agents : std::ranges::count(pool, true);
  through = double(pool_size);
  if (!way || by_names) return;
  by = way->key.ends_with("degree") ? By::degree : By::chance;
  lowest_degree = way->key == prefix + "lowest_degree";
  if (way->key == prefix + "share") share = way->number(Range::probability());
  through = share ? *share * through : double(way->count(0, std::int64_t(pool_size)));
}

std::uint64_t Selector::count(std::uint32_t replicate) const {
  const double draw = Stream(rounding, replicate, 0).uniform();
  const auto rounded = [&](double mean) {
    const double whole = std::floor(snapped(mean));
    return std::uint64_t(whole) + (draw < snapped(mean) - whole ? 1 : 0);
  };
  return rounded(through) - rounded(before);
}

std::vector<Agent> Selector::pick(const Network& network, std::uint32_t replicate,
                                  const std::vector<std::uint8_t>& taken,
                                  const Ranks& holders) const {
  const Interval held = network.held();
  const std::vector<std::uint32_t> draws = draws_of(order, replicate, held);
  std::vector<Ticket> tickets(held.size());
  vectorize(held.size(), [held, draws = draws.data(), taken = taken.data(),
                          tickets = tickets.data()](std::size_t i) {
    tickets[i] = Ticket{draws[i]} << 32 | (held.first + i) | (taken[i] == 0 ? 0 : no_ticket);
  });
  for (std::size_t i = 0; !pool.empty() && i < held.size(); ++i) {
    if (!pool[held.first + i]) tickets[i] = no_ticket;
  }
  const std::uint64_t left = count_below(tickets, no_ticket, holders);
  const std::uint64_t wanted = takes_all() ? left : count(replicate);
  if (wanted > left) {
    setting.fail(fmt::format("asks for {} in replicate {}, but other groups leave only {} to pick",
                             counted(wanted, "agent"), replicate, left));
  }
  if (by == By::degree && wanted > 0) {
    std::vector<std::uint32_t> scores = count_listeners(network, holders);
    for (std::uint32_t& score : scores) score = lowest_degree ? score : most_agents - score;
    rank_by_degree(tickets, scores, wanted, holders);
  }
  const Ticket bound = wanted == left ? no_ticket : bound_of_smallest(tickets, wanted, holders);
  std::vector<Agent> picked;
  for (const Ticket ticket : tickets) {
    if (ticket < bound) picked.push_back(Agent(ticket));
  }
  return picked;
}

}  // namespace credence
