#include "study/replicate_factory.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "study/network_record.hpp"
#include "study/saved_state.hpp"

namespace credence {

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
        const Network links = network(*condition(c), c, n - firsts[c]).with_rows();
        const ContactRecord* record = condition(c)->source->contacts();
        const Ranks& team = study_.team(c);
        edges[n] =
            record ? count_share_of_spells(*record, team) : count_share_of_edges(links, team);
        arrows[n] = plans[c].rewires ? count_share_of_arrows(links, team) : 0;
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

void ReplicateFactory::measure_states() {
  const ResultPlan& plan = study_.plan();
  if (!plan.keeps_states) return;
  const Ranks& ranks = study_.ranks();
  std::vector<std::uint64_t> rooms(plan.conditions.size());
  const auto measure = [&](std::size_t c, const Ranks& sharers) {
    const Block own = Block::share(plan.conditions[c].redraws ? plan.replicates : 1, sharers);
    for (std::uint64_t replicate = own.first; replicate < own.last; ++replicate) {
      const Network links = network(*condition(c), c, replicate);
      rooms[c] = std::max(rooms[c], state_size(condition(c)->model, links, study_.team(c)));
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

std::vector<Replicate> ReplicateFactory::make(std::span<const ReplicateRange> ranges) {
  const bool is_mixed = ranges.front().condition != ranges.back().condition;
  BatchResources resources{.conditions = ranges.size()};
  std::vector<Replicate> replicates;
  for (const auto& [index, numbers] : ranges) {
    const std::shared_ptr<const Condition> own =
        is_mixed ? study_.make_condition(index, resources) : condition(index);
    const std::shared_ptr<const Model> model(own, &own->model);
    for (std::uint32_t number = numbers.first; number < numbers.last; ++number) {
      std::shared_ptr<const Shard> links = shard(*own, index, number);
      Membership membership = model->groups.assign(links->network(), number, links->ranks());
      replicates.push_back({index, number, model, std::move(links), std::move(membership),
                            replicates.size(), own->traits});
    }
  }
  return replicates;
}

std::shared_ptr<const Condition> ReplicateFactory::condition(std::size_t index) {
  if (condition_.value && condition_.key == index) return condition_.value;
  BatchResources resources;
  study_.team(index).agree([&] { condition_ = {index, study_.make_condition(index, resources)}; });
  return condition_.value;
}

Network ReplicateFactory::network(const Condition& condition, std::size_t index,
                                  std::uint32_t replicate) {
  const NetworkSource& source = *condition.source;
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

std::shared_ptr<const Shard> ReplicateFactory::shard(const Condition& condition, std::size_t index,
                                                     std::uint32_t replicate) {
  const Strategy& strategy = study_.strategy(index);
  const Model& model = condition.model;
  // Rows in agent order for a sequential model, and for contacts, which each step lists in that
  // order; by degree wherever that evens out the loops.
  const bool in_order =
      model.is_sequential() || (model.contacts && strategy.partition != PartitionMethod::metis);
  const bool needs_rows = model.has_link_fields(), rewires = model.rewiring.has_value();
  const PartitionMethod method = in_order ? PartitionMethod::block : strategy.partition;
  std::string key;
  if (!condition.source->redraws()) {
    key = {char(strategy.split), char(strategy.in_parts), char(in_order),
           char(needs_rows),     char(rewires),           char(method)};
    key += condition.source->identity();
    if (key == shard_.key) return shard_.value;
  }
  shard_ = {};
  const Network links = network(condition, index, replicate);
  auto made =
      std::make_shared<const Shard>(needs_rows ? links.with_rows() : links, method, !in_order,
                                    study_.team(index), strategy.split ? host_ : nullptr, rewires);
  if (!key.empty()) shard_ = {key, made};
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
