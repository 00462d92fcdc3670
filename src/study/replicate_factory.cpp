#include "study/replicate_factory.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "study/saved_state.hpp"

namespace credence {
namespace {

// The same for two phases whose replicates can keep their shards.
std::string shard_key(const Phase& phase) {
  const Model& model = phase.model;
  const std::string needs{char(model.is_sequential()), char(model.has_link_fields()),
                          char(model.rewiring.has_value())};
  return needs + phase.source->identity();
}

}  // namespace

ReplicateFactory::ReplicateFactory(Study& study, std::function<void(const std::string&)> note)
    : study_(study), note_(std::move(note)) {
  bool splits = false;
  for (std::size_t c = 0; c < study.plan().conditions.size(); ++c)
    splits |= study.strategy(c).split;
  if (splits) host_ = Host::of(study.ranks());
}

void ReplicateFactory::count_edges() {
  const Ranks& ranks = study_.ranks();
  const std::vector<ConditionPlan>& plans = study_.plan().conditions;
  std::vector<std::size_t> firsts{0};
  for (const ConditionPlan& plan : plans)
    firsts.push_back(firsts.back() + stored_networks(plan, study_.design()));
  std::vector<std::uint64_t> edges(firsts.back()), arrows(firsts.back());
  // Ranks take turns, except on a split network, where each counts a share of the agents.
  const auto count = [&](bool split) {
    for (std::size_t c = 0; c < plans.size(); ++c) {
      for (std::size_t n = firsts[c]; n < firsts[c + 1] && study_.strategy(c).split == split; ++n) {
        if (!split && int(n % ranks.size()) != ranks.rank()) continue;
        std::tie(edges[n], arrows[n]) = count_share(c, n - firsts[c]);
      }
    }
  };
  ranks.agree([&] { count(false); });
  count(true);
  ranks.reduce(Ranks::Op::sum, std::span(edges));
  ranks.reduce(Ranks::Op::sum, std::span(arrows));
  for (std::size_t c = 0; c < plans.size(); ++c) {
    const std::size_t first = firsts[c], count = firsts[c + 1] - first;
    study_.set_edges(c, std::span(edges).subspan(first, count),
                     std::span(arrows).subspan(first, count));
  }
}

// This rank's share of the edges that are stored of a replicate, and of the last network's arrows.
std::pair<std::uint64_t, std::uint64_t> ReplicateFactory::count_share(std::size_t index,
                                                                      std::uint32_t replicate) {
  const ConditionPlan& plan = study_.plan().conditions[index];
  const std::shared_ptr<const Condition> own = condition(index);
  const Ranks team = study_.team(index);
  const auto links = [&](const Phase& phase) {
    return network(phase, index, replicate).with_rows();
  };
  const std::uint64_t arrows =
      plan.rewires ? count_share_of_arrows(links(own->phases.back()), team) : 0;
  if (own->model.contacts) return {count_share_of_spells(*own->model.contacts, team), arrows};
  if (!plan.has_spells) return {count_share_of_edges(links(own->phases[0]), team), arrows};
  return {count_share_of_spells(networks_in_turn(index, replicate), plan.directed, team), arrows};
}

std::vector<NetworkSpell> ReplicateFactory::networks_in_turn(std::size_t index,
                                                             std::uint32_t replicate) {
  const std::shared_ptr<const Condition> own = condition(index);
  std::vector<NetworkSpell> spells;
  for (const Phase& phase : own->phases) {
    if (!phase.brings_network) continue;
    const auto from = std::int64_t(phase.first_step);
    if (!spells.empty()) spells.back().until = from - 1;
    spells.push_back({network(phase, index, replicate).with_rows(), from});
  }
  return spells;
}

void ReplicateFactory::list_networks(std::size_t index, std::uint32_t replicate,
                                     NetworkRecorder& recorder, bool writes) {
  const ConditionPlan& plan = study_.plan().conditions[index];
  if (!plan.lists_networks() || replicate + 1 >= plan.edge_starts.size()) return;
  const std::vector<NetworkSpell> networks = networks_in_turn(index, replicate);
  if (writes) recorder.record_networks(index, replicate, networks);
}

void ReplicateFactory::measure_states() {
  const ResultPlan& plan = study_.plan();
  if (!plan.keeps_states) return;
  const Ranks& ranks = study_.ranks();
  std::vector<std::uint64_t> rooms(plan.conditions.size());
  const auto measure = [&](std::size_t c, const Ranks& sharers) {
    const Phase& last = condition(c)->phases.back();
    const Interval own = Interval::share(last.source->redraws() ? plan.replicates : 1, sharers);
    for (std::uint64_t replicate = own.first; replicate < own.last; ++replicate) {
      const Network links = network(last, c, replicate);
      rooms[c] = std::max(rooms[c], state_size(last.model, links, study_.team(c)));
    }
  };
  for (std::size_t c = 0; c < rooms.size(); ++c) {
    if (!study_.demand(c).saves_links) {
      rooms[c] = plan.conditions[c].state_room;
    } else if (study_.strategy(c).split) {
      measure(c, Ranks());
    } else {
      ranks.agree([&] { measure(c, ranks); });
    }
  }
  ranks.reduce(Ranks::Op::max, std::span(rooms));
  study_.set_state_rooms(rooms);
}

std::vector<Replicate> ReplicateFactory::make(std::span<const ReplicateRange> ranges,
                                              std::uint64_t step) {
  const bool is_mixed = ranges.front().condition != ranges.back().condition;
  BatchResources resources{.conditions = ranges.size()};
  std::vector<Replicate> replicates;
  in_batch_.clear();
  for (const auto& [index, numbers] : ranges) {
    std::shared_ptr<const Condition>& own = in_batch_[index];
    if (!own) own = is_mixed ? study_.make_condition(index, resources) : condition(index);
    phase_ = own->phase_at(step);
    for (std::uint32_t number = numbers.first; number < numbers.last; ++number) {
      Replicate one{index, number, {}, {}, {}, replicates.size(), own->traits};
      enter_phase(one, phase_);
      // Groups are chosen on the first network.
      const bool is_first = own->phases[phase_].source->identity() == own->source->identity();
      one.membership = own->model.groups.assign(
          is_first ? one.shard->network() : network(own->phases[0], index, number), number,
          one.shard->ranks());
      replicates.push_back(std::move(one));
    }
  }
  return replicates;
}

std::uint64_t ReplicateFactory::steps_to_event(std::uint64_t step) const {
  const std::deque<Phase>& phases = in_batch_.begin()->second->phases;
  return phase_ + 1 < phases.size() ? phases[phase_ + 1].first_step - 1 - step : UINT32_MAX;
}

std::vector<Replicate> ReplicateFactory::after_event(std::vector<Replicate> replicates) {
  ++phase_;
  for (Replicate& one : replicates) enter_phase(one, phase_);
  return replicates;
}

// Gives it the phase's model, and its shard unless that of the phase before will do.
void ReplicateFactory::enter_phase(Replicate& replicate, std::size_t phase) {
  const std::shared_ptr<const Condition>& own = in_batch_.at(replicate.condition);
  const Phase& now = own->phases[phase];
  replicate.model = {own, &now.model};
  if (replicate.shard && shard_key(now) == shard_key(own->phases[phase - 1])) return;
  shards_.resize(own->phases.size());
  replicate.shard = shard(now, replicate.condition, replicate.number, shards_[phase]);
}

std::shared_ptr<const Condition> ReplicateFactory::condition(std::size_t index) {
  if (condition_.value && condition_.key == index) return condition_.value;
  BatchResources resources;
  study_.team(index).agree([&] { condition_ = {index, study_.make_condition(index, resources)}; });
  return condition_.value;
}

Network ReplicateFactory::network(const Phase& phase, std::size_t index, std::uint32_t replicate) {
  const NetworkSource& source = *phase.source;
  const Strategy& strategy = study_.strategy(index);
  const auto make = [&] {
    if (strategy.in_parts)
      return std::make_shared<const Network>(source.part(replicate, study_.ranks()));
    std::shared_ptr<const Network> whole;
    study_.team(index).agree(
        [&] { whole = std::make_shared<const Network>(source.whole(replicate)); });
    return whole;
  };
  if (replicate > 0 && source.redraws()) {
    first_network_ = {};
    return *make();
  }
  // The ranks of a split network must all miss the cache together.
  const std::string key =
      fmt::format("{} {} {}", strategy.split, strategy.in_parts, source.identity());
  if (first_network_.key != key) {
    first_network_ = {};
    first_network_ = {key, make()};
  }
  return *first_network_.value;
}

std::shared_ptr<const Shard> ReplicateFactory::shard(const Phase& phase, std::size_t index,
                                                     std::uint32_t replicate,
                                                     Last<std::string, Shard>& last) {
  const Strategy& strategy = study_.strategy(index);
  const Model& model = phase.model;
  // Rows in agent order for a sequential model, and for contacts, which each step lists in that
  // order; by degree wherever that evens out the loops.
  const bool in_order =
      model.is_sequential() || (model.contacts && strategy.partition != PartitionMethod::metis);
  const bool needs_rows = model.has_link_fields(), rewires = model.rewiring.has_value();
  const PartitionMethod method = in_order ? PartitionMethod::block : strategy.partition;
  std::string key;
  if (!phase.source->redraws()) {
    key = {char(strategy.split), char(strategy.in_parts), char(in_order), char(method)};
    key += shard_key(phase);
    if (key == last.key) return last.value;
  }
  last = {};
  const Network links = network(phase, index, replicate);
  auto made =
      std::make_shared<const Shard>(needs_rows ? links.with_rows() : links, method, !in_order,
                                    study_.team(index), strategy.split ? host_ : nullptr, rewires);
  if (!key.empty()) last = {key, made};
  if (strategy.split && note_) note_halo(model, *made);
  return made;
}

// What a step costs in communication, which tells whether another partition would pay.
void ReplicateFactory::note_halo(const Model& model, const Shard& shard) {
  const Ranks& ranks = study_.ranks();
  const auto note = std::exchange(note_, nullptr);
  const std::uint64_t bytes =
      sizeof(double) * model.columns_of(model.registry[model.pooling->messages]);
  if (bytes == 0) return;
  std::string text = "the network is split, and the ranks share its messages in memory";
  if (shard.has_halo()) {
    const std::uint64_t values = ranks.sum(shard.halo().values());
    const std::uint64_t messages = ranks.sum(shard.halo().messages());
    text = fmt::format("the network is split; a step sends {} in {}",
                       format_bytes(double(bytes * values)), counted(messages, "message"));
  }
  if (ranks.is_root()) note(text);
}

}  // namespace credence
