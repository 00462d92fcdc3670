#include "engine/layout.hpp"

#include <algorithm>
#include <utility>

namespace credence {
namespace {

constexpr std::size_t gather_width = Inbox::Wiring::gather_width;
// More than the cache of one core holds.
constexpr std::size_t many_cells = 100'000;

double incoming_weight(const Network& network, Agent agent) {
  if (!network.weighted()) return network.degree(agent);
  return std::accumulate(network.weights(agent).begin(), network.weights(agent).end(), 0.0);
}

// The weight of an agent's own message, and that of all its sources' together.
Pair split_weight(const Network& network, Agent agent, double given, bool from_loops) {
  const double sources = network.degree(agent);
  if (sources == 0) return {1, 0};
  if (!std::isnan(given)) return {given, 1 - given};
  const double own = from_loops ? network.loop(agent) : 1;
  const double others = from_loops ? incoming_weight(network, agent) : sources;
  return {own / (own + others), others / (own + others)};
}

}  // namespace

Layout::Layout(std::vector<Replicate> replicates)
    : replicates_(std::move(replicates)),
      lanes_(replicates_.size() == 1 ? 1 : (replicates_.size() + 7) / 8 * 8) {
  const bool is_everyone = model().on_complete_network && !model().has_link_fields();
  const auto is_on_first = [&](const Replicate& one) { return one.shard == replicates_[0].shard; };
  const bool one_network = is_everyone || std::ranges::all_of(replicates_, is_on_first);
  wiring_.side_by_side = one_network && (lanes_ > 1 || model().is_sequential());
  wiring_.width = wiring_.side_by_side ? lanes_ : gather_width;
  is_complete_ = is_everyone && !model().is_sequential();
  name_cells();
  wiring_.nobody = first_place() + cells() + shard().halo().size();
  weigh();
  is_everyone ? link_everyone() : link_slices();
  if (cells() > many_cells && !is_everyone && !wiring_.side_by_side) {
    prefetches_ = plan_prefetches(sources_, planned_prefetches_);
  }
  wiring_.sources = sources_.data();
  wiring_.shares_by_lane = !wiring_.side_by_side;
  wiring_.share_step = shares_.empty() ? 0 : pitch();
  if (shares_.empty()) shares_.assign(gather_width, 1);
  wiring_.shares = shares_.data();
}

Inbox::Wiring Layout::wiring(std::size_t first) const {
  Inbox::Wiring wiring = wiring_;
  wiring.slices = slices_.data() + std::uint32_t(first) / std::uint32_t(wiring.width);
  wiring.first_own = first_place() + first;
  wiring.other_weights = other_weights_.data() + first;
  wiring.own_weights = own_weights_.empty() ? wiring.other_weights : own_weights_.data() + first;
  return wiring;
}

std::size_t Layout::first_link(std::size_t cell) const {
  const std::size_t slice = cell / wiring_.width;
  const std::size_t slot = slice < slices_.size() ? slices_[slice].first_slot : slots_;
  return slot * wiring_.width;
}

void Layout::name_cells() {
  numbers_.resize((real_cells() + 7) / 8 * 8);
  const bool grouped = !model().groups.names().empty();
  groups_.resize(grouped ? cells() : 0);
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const Replicate& one = replicate(lane);
    const std::uint64_t first = one.shard->network().held().first;
    for (std::size_t row = 0; row < rows(); ++row) {
      const Agent agent = numbers_[row * lanes_ + lane] = one.shard->agents()[row];
      if (grouped) groups_[row * lanes_ + lane] = one.membership.groups[agent - first];
    }
  }
}

void Layout::weigh() {
  weighs_equally_ = model().self_weight.default_or_one && !shard().network().weighted();
  own_weights_.assign(cells(), 1);
  other_weights_.assign(cells(), 1);
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const Network& network = replicate(lane).shard->network();
    const SelfWeight& self_weight = replicate(lane).model->self_weight;
    const std::optional<double> for_all =
        self_weight.value.is_constant() ? std::optional(self_weight.value.of({})) : std::nullopt;
    for (std::size_t cell = lane; cell < real_cells(); cell += lanes_) {
      const Agent agent = numbers_[cell];
      const double given = for_all ? *for_all : self_weight.value.of(id(cell, lane));
      const auto [own, others] = split_weight(network, agent, given, self_weight.from_loops);
      own_weights_[cell] = own;
      // In a weighted network the shares sum to 1, and otherwise each is 1.
      other_weights_[cell] = others;
      if (others > 0 && !network.weighted()) {
        other_weights_[cell] = weighs_equally_ ? own : others / network.degree(agent);
      }
      has_deaf_ |= others == 0;
      has_stubborn_ |= others == 0 && network.degree(agent) > 0;
    }
  }
  if (weighs_equally_ && !has_deaf_) own_weights_ = BigVector<double>();
}

// All slices share one list of everyone.
void Layout::link_everyone() {
  const Agent agents = shard().network().agents();
  for (Agent agent = 0; agent < agents; ++agent) {
    sources_.insert(sources_.end(), pitch(), shard().place(agent) * lanes_);
  }
  slices_.assign(cells() / wiring_.width, {0, agents});
}

// A slice is as long as its longest row, and has at least a slot for the agents themselves.
void Layout::measure_slices() {
  slices_.assign(cells() / wiring_.width, {0, 1});
  for (std::size_t lane = 0; lane < (wiring_.side_by_side ? 1 : lanes_); ++lane) {
    const Network& network = replicate(lane).shard->network();
    for (std::size_t cell = lane; cell < real_cells(); cell += lanes_) {
      Slice& slice = slices_[wiring_.side_by_side ? cell / lanes_ : cell / gather_width];
      slice.slots = std::max<std::uint64_t>(slice.slots, network.degree(numbers_[cell]) + 1);
    }
  }
  std::uint64_t slots = 0;
  for (Slice& slice : slices_) slice.first_slot = std::exchange(slots, slots + slice.slots);
  slots_ = slots;
  sources_.assign(slots * pitch() + Prefetches::lead, wiring_.nobody);
  shares_.resize(shard().network().weighted() ? sources_.size() : 0);
}

void Layout::link_slices() {
  measure_slices();
  const auto first_entry = [&](std::size_t cell) {
    if (wiring_.side_by_side) return slices_[cell / lanes_].first_slot;
    return slices_[cell / gather_width].first_slot * gather_width + cell % gather_width;
  };
  for (std::size_t lane = 0; lane < (wiring_.side_by_side ? 1 : lanes_); ++lane) {
    for (std::size_t cell = lane; cell < real_cells(); cell += lanes_) {
      if (lanes_ == 1) shard().network().prefetch(shard().agents(), cell);
      fill_slots(cell, lane, first_entry(cell));
    }
  }
  // Filler hears itself, so that no rule meets an agent without a message.
  for (std::size_t cell = real_cells(); cell < cells(); ++cell) {
    sources_[first_entry(cell)] = first_place() + cell;
  }
}

// The agent takes its own place among its sources, in ascending order.
void Layout::fill_slots(std::size_t cell, std::size_t lane, std::size_t first_entry) {
  const Shard& shard = *replicate(lane).shard;
  const Agent agent = numbers_[cell];
  const std::span<const Agent> sources = shard.network().sources(agent);
  const std::size_t step = pitch(), lanes = lanes_;
  const auto entry_of = [&](std::size_t k) {
    return first_entry + (k + (sources[k] > agent ? 1 : 0)) * step;
  };
  std::size_t before = 0;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    sources_[entry_of(k)] = shard.place(sources[k]) * lanes + lane;
    before += sources[k] < agent ? 1 : 0;
  }
  sources_[first_entry + before * step] = first_place() + cell;
  if (shares_.empty()) return;
  const double total = incoming_weight(shard.network(), agent);
  for (std::size_t k = 0; k < sources.size(); ++k) {
    shares_[entry_of(k)] = shard.network().weights(agent)[k] / total;
  }
}

}  // namespace credence
