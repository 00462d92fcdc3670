#include "model/worlds/counts.hpp"

#include <span>

namespace credence {

namespace {

LeadingBits leading_bits(const Agents& agents) {
  constexpr std::uint32_t steps_per_block = 8;  // of 16 bits each
  const std::uint32_t part = agents.step() % steps_per_block;
  return {agents.shared_block(steps_per_block)[part / 2], part % 2 == 0 ? 0 : 16, agents.size()};
}

}  // namespace

CountSampler::CountSampler(Setup& setup, bool poisson, const AgentValue& size,
                           std::vector<AgentValue> chances)
    : poisson_(poisson),
      size_(setup.parameter(size)),
      chances_(std::move(chances)),
      detail_(setup.seed, Purpose::observation_detail) {
  double laws = 0, largest = 0;
  for (const AgentValue& chance : chances_) {
    laws += size.distinct * chance.distinct;
    largest = math::max(largest, size.high * (poisson ? chance.high : 1));
  }
  const double sd = std::sqrt(poisson ? largest : largest / 4);
  // Decided from the settings alone, so that no split of the work changes an agent's sampler.
  const bool tabulated = CountTables::affordable(laws, sd) && largest <= CountTables::largest_count;
  one_table_ = laws == 1 || !tabulated;
  uniform_ = tabulated && laws == double(chances_.size());
  laws_ = std::make_shared<CountTables>(laws, sd);
  for (const AgentValue& chance : chances_) {
    const auto table = [=, known = laws_](const AgentId& agent) -> double {
      return known->table({poisson, size.of(agent), chance.of(agent)});
    };
    tables_.push_back(
        setup.parameter(tabulated ? AgentValue{table, 0, infinity, size.distinct * chance.distinct}
                                  : AgentValue::constant(CountTables::no_table)));
  }
}

const double* CountSampler::draw(const Agents& agents) const {
  return draw(agents, nullptr, agents[tables_[0]]);
}

const double* CountSampler::draw(const Agents& agents, const double* sources,
                                 const double* tables) const {
  const LeadingBits bits = leading_bits(agents);
  const Columns room = agents.scratch(2);
  double* counts = room[0];
  auto* unsettled = reinterpret_cast<std::uint32_t*>(room[1]);
  const std::size_t open = one_table_
                               ? laws_->look_up(bits, std::uint32_t(tables[0]), counts, unsettled)
                               : laws_->look_up(bits, tables, counts, unsettled);
  for (const std::uint32_t i : std::span(unsettled, open)) {
    const auto source = std::size_t(sources == nullptr ? 0 : math::max(sources[i], 0));
    counts[i] = settle(agents, i, std::uint32_t(tables[i]), source, bits.of(i));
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
    by_source[source][i] =
        either.offset + settle(agents, i, either.tables[source], source, bits.of(i));
  }
}

double CountSampler::settle(const Agents& agents, std::size_t i, std::uint32_t table,
                            std::size_t source, std::uint64_t leading_bits) const {
  Stream stream = agents.stream(i, detail_);
  if (table != CountTables::no_table) {
    if (const auto count = laws_->settle(table, std::uint16_t(leading_bits))) return *count;
    return laws_->invert(table, leading_bits << 48 | stream.bits() >> 16);
  }
  const double size = agents[size_][i], chance = chances_[source].of(agents.id(i));
  return poisson_ ? stream.poisson(size * chance) : stream.binomial(size, chance);
}

}  // namespace credence
