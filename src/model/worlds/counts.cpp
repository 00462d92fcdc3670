#include "model/worlds/counts.hpp"

#include <span>

#include "random/counts.hpp"

namespace credence {

namespace {

LeadingBits leading_bits(const Agents& agents) {
  constexpr std::uint32_t steps_per_block = 8;  // of 16 bits each
  const std::uint32_t part = agents.step() % steps_per_block;
  return {agents.shared_block(steps_per_block)[part / 2], part % 2 == 0 ? 0 : 16, agents.size()};
}

}  // namespace

CountSampler::CountSampler(Setup& setup, bool poisson, const AgentValue& size,
                           const std::vector<AgentValue>& chances)
    : poisson_(poisson),
      size_(setup.parameter(size)),
      detail_(setup.seed, Purpose::observation_detail) {
  double laws = 0, largest = 0;
  for (const AgentValue& chance : chances) {
    laws += size.distinct * chance.distinct;
    largest = math::max(largest, size.high * (poisson ? chance.high : 1));
  }
  const double sd = std::sqrt(poisson ? largest : largest / 4);
  // Decided from the settings alone, so that no split of the work changes an agent's sampler.
  const bool tabulated = CountTables::affordable(laws, sd) && largest <= CountTables::largest_count;
  one_table_ = laws == 1;
  uniform_ = tabulated && laws == double(chances.size());
  if (tabulated) laws_ = std::make_shared<CountTables>(laws, sd);
  for (const AgentValue& chance : chances) {
    const auto table = [=, known = laws_](const AgentId& agent) -> double {
      return known->table({poisson, size.of(agent), chance.of(agent)});
    };
    tables_.push_back(
        setup.parameter(tabulated ? AgentValue{table, 0, infinity, size.distinct * chance.distinct}
                                  : AgentValue::constant(0)));
    if (!tabulated) chances_.push_back(setup.parameter(chance));
  }
}

const double* CountSampler::draw(const Agents& agents) const {
  return draw(agents, nullptr, agents[tables_[0]]);
}

const double* CountSampler::draw(const Agents& agents, const double* sources,
                                 const double* tables) const {
  if (!laws_) return draw_without_tables(agents, sources);
  const LeadingBits bits = leading_bits(agents);
  const Columns room = agents.scratch(2);
  double* counts = room[0];
  auto* unsettled = reinterpret_cast<std::uint32_t*>(room[1]);
  const std::size_t open = one_table_
                               ? laws_->look_up(bits, std::uint32_t(tables[0]), counts, unsettled)
                               : laws_->look_up(bits, tables, counts, unsettled);
  for (const std::uint32_t i : std::span(unsettled, open)) {
    counts[i] = settle(agents, i, std::uint32_t(tables[i]), bits.of(i));
  }
  return counts;
}

void CountSampler::draw_either(const Agents& agents, const double* leads, Columns by_source) const {
  const LeadingBits bits = leading_bits(agents);
  auto* unsettled = reinterpret_cast<std::uint32_t*>(agents.scratch()[0]);
  const Either either{{std::uint32_t(*agents[tables_[0]]), std::uint32_t(*agents[tables_[1]])},
                      leads,
                      *agents[size_] * PackedEvidence::per_flip,
                      {by_source[0], by_source[1]}};
  for (const std::uint32_t i : std::span(unsettled, laws_->look_up(bits, either, unsettled))) {
    const std::size_t source = leads[i] > 0 ? 1 : 0;
    by_source[source][i] = either.offset + settle(agents, i, either.tables[source], bits.of(i));
  }
}

double CountSampler::settle(const Agents& agents, std::size_t i, std::uint32_t table,
                            std::uint64_t leading_bits) const {
  if (const auto count = laws_->settle(table, std::uint16_t(leading_bits))) return *count;
  return laws_->invert(table, leading_bits << 48 | agents.stream(i, detail_).bits() >> 16);
}

const double* CountSampler::draw_without_tables(const Agents& agents, const double* sources) const {
  const Columns room = agents.scratch(2);
  double *counts = room[0], *chosen = room[1];
  const double *sizes = agents[size_], *chances = agents[chances_[0]];
  for (std::size_t s = 1; s < chances_.size(); ++s) {
    agents.each([=, source = double(s), own = agents[chances_[s]]](std::size_t i) {
      chosen[i] = math::select(sources[i] == source, own[i], chances[i]);
    });
    chances = chosen;
  }
  if (poisson_) {
    agents.each([=](std::size_t i) { chosen[i] = sizes[i] * chances[i]; });
    poisson_draws(agents.sites(detail_), chosen, counts);
  } else {
    binomial_draws(agents.sites(detail_), sizes, chances, counts);
  }
  return counts;
}

}  // namespace credence
