#include "model/worlds/counts.hpp"

#include <span>

namespace credence {

constexpr std::uint32_t steps_per_block = 8;  // of 16 bits each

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
  const std::uint32_t part = agents.step() % steps_per_block;
  const std::uint32_t* words = agents.shared_block(steps_per_block)[part / 2];
  const int shift = part % 2 == 0 ? 0 : 16;
  const Columns room = agents.scratch(2);
  double* counts = room[0];
  auto* unsettled = reinterpret_cast<std::uint32_t*>(room[1]);
  const std::size_t n = agents.size();
  const std::size_t open =
      one_table_ ? laws_->look_up(words, shift, std::uint32_t(tables[0]), n, counts, unsettled)
                 : laws_->look_up(words, shift, tables, n, counts, unsettled);
  for (const std::uint32_t i : std::span(unsettled, open)) {
    const auto source = std::size_t(sources == nullptr ? 0 : math::max(sources[i], 0));
    counts[i] = settle(agents, i, std::uint32_t(tables[i]), source, words[i] >> shift);
  }
  return counts;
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
