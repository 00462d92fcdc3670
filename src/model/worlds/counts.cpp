#include "model/worlds/counts.hpp"

#include <span>

#include "model/storage.hpp"
#include "random/counts.hpp"

namespace credence {
namespace {

constexpr std::uint32_t steps_per_block = 8;  // of 16 bits each

LeadingBits leading_bits(const RandomWords& words, std::uint32_t step, std::size_t count) {
  const std::uint32_t part = step % steps_per_block;
  return {words[part / 2], part % 2 == 0 ? 0 : 16, count};
}

LeadingBits leading_bits(const Agents& agents) {
  return leading_bits(Storage::of(agents).shared_block(agents, steps_per_block), agents.step(),
                      agents.size());
}

}  // namespace

CountSampler::CountSampler(Assembly& setup, bool poisson, const AgentValue& size,
                           const Nature& nature)
    : nature_(nature),
      poisson_(poisson),
      size_(setup.parameter(size)),
      leading_(setup.seed, Purpose::observation, steps_per_block),
      detail_(setup.seed, Purpose::observation_detail) {
  const std::vector<AgentValue>& chances = nature.shown();
  double laws = 0, largest = 0;
  for (const AgentValue& chance : chances) {
    laws += size.distinct * chance.distinct;
    largest = math::max(largest, size.high * (poisson ? chance.high : 1));
  }
  const double sd = std::sqrt(poisson ? largest : largest / 4);
  // Decided from the settings alone, so that no split of the work changes an agent's sampler.
  if (!CountTables::affordable(laws, sd) || largest > CountTables::largest_count) {
    for (const AgentValue& chance : chances) laws_.push_back(setup.parameter(chance));
    return;
  }
  setup.decide("counts come from tables");
  std::shared_ptr<CountTables>& shared = setup.resources.count_tables;
  const auto conditions = double(setup.resources.conditions);
  if (!shared) shared = std::make_shared<CountTables>(laws * conditions, sd);
  tables_ = shared;
  for (const AgentValue& chance : chances) {
    const auto table = [=, tables = tables_](const AgentId& agent) -> double {
      return tables->table({poisson, size.of(agent), chance.of(agent)});
    };
    laws_.push_back(setup.parameter({table, 0, infinity, size.distinct * chance.distinct}));
  }
}

bool CountSampler::is_uniform(const Agents& agents) const {
  const auto is_shared = [&](Parameter law) { return credence::is_uniform(agents, law); };
  return tables_ && !nature_.state && std::ranges::all_of(laws_, is_shared);
}

const double* CountSampler::draw(const Agents& agents, const double* arms) const {
  const double* laws = nature_.pick(agents, laws_, arms);
  if (!tables_) return draw_without_tables(agents, laws);
  const LeadingBits bits = leading_bits(agents);
  const Columns room = agents.scratch(2);
  double* counts = room[0];
  auto* unsettled = reinterpret_cast<std::uint32_t*>(room[1]);
  const std::size_t open = laws_.size() == 1 && is_uniform(agents)
                               ? tables_->look_up(bits, std::uint32_t(laws[0]), counts, unsettled)
                               : tables_->look_up(bits, laws, counts, unsettled);
  for (const std::uint32_t i : std::span(unsettled, open)) {
    counts[i] = settle(sites_of(agents, detail_), i, std::uint32_t(laws[i]), bits.of(i));
  }
  return counts;
}

void CountSampler::draw_either(const Agents& agents, const double* leads, double offset,
                               Columns by_arm) const {
  const LeadingBits bits = leading_bits(agents);
  auto* unsettled = reinterpret_cast<std::uint32_t*>(agents.scratch()[0]);
  const Either either{{std::uint32_t(*agents[laws_[0]]), std::uint32_t(*agents[laws_[1]])},
                      leads,
                      offset,
                      {by_arm[0], by_arm[1]}};
  for (const std::uint32_t i : std::span(unsettled, tables_->look_up(bits, either, unsettled))) {
    const std::size_t arm = leads[i] > 0 ? 1 : 0;
    by_arm[arm][i] = offset + settle(sites_of(agents, detail_), i, either.tables[arm], bits.of(i));
  }
}

void CountSampler::draw_alike(const Agents& agents, const Outsiders& outsiders,
                              double* counts) const {
  const auto [replicates, numbers, step, count, room, are_new] = outsiders;
  const RandomWords words{room, room + count, room + 2 * count, room + 3 * count};
  if (are_new || step % steps_per_block == 0) {
    random_blocks(leading_, replicates, numbers, step / steps_per_block, count, words);
  }
  const LeadingBits bits = leading_bits(words, step, count);
  const auto table = std::uint32_t(*agents[laws_[0]]);
  std::uint32_t* unsettled = room + 4 * count;
  for (const std::uint32_t i :
       std::span(unsettled, tables_->look_up(bits, table, counts, unsettled))) {
    counts[i] = settle({detail_, replicates, numbers, step, count}, i, table, bits.of(i));
  }
}

double CountSampler::settle(const DrawSites& sites, std::size_t i, std::uint32_t table,
                            std::uint64_t leading_bits) const {
  if (const auto count = tables_->settle(table, std::uint16_t(leading_bits))) return *count;
  Stream stream(sites.key, sites.replicates[i], sites.agents[i], sites.step);
  return tables_->invert(table, leading_bits << 48 | stream.bits() >> 16);
}

const double* CountSampler::draw_without_tables(const Agents& agents, const double* chances) const {
  const Columns room = agents.scratch(2);
  double *counts = room[0], *means = room[1];
  const double* sizes = agents[size_];
  if (poisson_) {
    agents.each([=](std::size_t i) { means[i] = sizes[i] * chances[i]; });
    poisson_draws(sites_of(agents, detail_), means, counts);
  } else {
    binomial_draws(sites_of(agents, detail_), sizes, chances, counts);
  }
  return counts;
}

}  // namespace credence
