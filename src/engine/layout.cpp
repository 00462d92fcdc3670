#include "engine/layout.hpp"

#include <algorithm>
#include <utility>

namespace credence {
namespace {

constexpr std::size_t gather_width = Inbox::Wiring::gather_width;
// More than the cache of one core holds.
constexpr std::size_t many_cells = 100'000;

double total_weight(const Incoming& links) {
  if (links.weights.empty()) return double(links.sources.size());
  return std::accumulate(links.weights.begin(), links.weights.end(), 0.0);
}

// The weight of an agent's own message, and that of all its sources' together.
Vector2 split_weight(double given, double own, double others) {
  if (others == 0) return {1, 0};
  if (!std::isnan(given)) return {given, 1 - given};
  return {own / (own + others), others / (own + others)};
}

// A slice of one agent has no filler, which a link that is dropped would turn into.
std::size_t count_lanes(const std::vector<Replicate>& replicates) {
  const Model& model = *replicates[0].model;
  const bool needs_lanes = replicates.size() > 1 || (model.rewiring && model.is_sequential());
  return needs_lanes ? (replicates.size() + 7) / 8 * 8 : 1;
}

}  // namespace

Layout::Layout(std::vector<Replicate> replicates)
    : replicates_(std::move(replicates)),
      lanes_(count_lanes(replicates_)),
      is_everyone_(model().on_complete_network && !model().has_link_fields()),
      from_loops_(model().self_weight.from_loops) {
  const auto is_on_first = [&](const Replicate& one) { return one.shard == replicates_[0].shard; };
  const bool one_network =
      is_everyone_ || (!model().rewiring && std::ranges::all_of(replicates_, is_on_first));
  wiring_.side_by_side = one_network && (lanes_ > 1 || model().is_sequential());
  wiring_.width = wiring_.side_by_side ? lanes_ : gather_width;
  wiring_.shares_by_lane = !wiring_.side_by_side;
  is_complete_ = is_everyone_ && !model().is_sequential();
  name_cells();
  note_self_weights();
  wiring_.nobody = first_place() + cells() + shard().halo().size();
  for (std::size_t lane = 0; lane < lanes_; ++lane)
    networks_.push_back(replicate(lane).shard->network());
  lay_out_links();
  if (cells() > many_cells && !is_everyone_ && !wiring_.side_by_side && !model().contacts) {
    prefetches_ = plan_prefetches(sources_, planned_prefetches_);
  }
  if (model().links_change()) return;
  self_weights_ = BigVector<double>();
  if (weighs_equally_ && !has_deaf_) own_weights_ = BigVector<double>();
}

void Layout::relink(std::vector<Network> networks) {
  networks_ = std::move(networks);
  lay_out_links();
}

void Layout::relink(std::size_t cell, const Incoming& links) {
  const std::size_t lane = lane_of(cell), first = first_entry(cell);
  for (std::size_t k = links.sources.size(); k <= network(lane).degree(numbers_[cell]); ++k) {
    sources_[first + k * gather_width] = wiring_.nobody;
  }
  fill_slots(cell, lane, links);
  weigh(cell, lane, links.sources.size(), total_weight(links), links.loop);
}

void Layout::lay_out_links() {
  is_weighted_ = network(0).weighted();
  weighs_equally_ = model().self_weight.default_or_one && !is_weighted_;
  weigh();
  is_everyone_ ? link_everyone() : link_slices();
  wiring_.sources = sources_.data();
  wiring_.share_step = is_weighted_ ? pitch() : 0;
  if (!is_weighted_) shares_.assign(gather_width, 1);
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

void Layout::note_self_weights() {
  const bool is_constant = std::ranges::all_of(
      replicates_, [](const Replicate& one) { return one.model->self_weight.value.is_constant(); });
  self_weights_.resize(is_constant ? lanes_ : real_cells());
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const AgentValue& value = replicate(lane).model->self_weight.value;
    for (std::size_t cell = lane; cell < self_weights_.size(); cell += lanes_) {
      self_weights_[cell] = value.of(is_constant ? AgentId{} : id(cell, lane));
    }
  }
}

Incoming Layout::incoming(std::size_t cell, std::size_t lane) const {
  const Network& links = network(lane);
  const Agent agent = numbers_[cell];
  return {links.sources(agent), is_weighted_ ? links.weights(agent) : std::span<const double>(),
          links.loop(agent)};
}

void Layout::weigh() {
  own_weights_.resize(cells(), 1);
  other_weights_.resize(cells(), 1);
  has_deaf_ = has_stubborn_ = false;
  const bool lanes_are_alike = wiring_.side_by_side && self_weights_.size() == lanes_ &&
                               std::ranges::count(replicates_, replicates_[0].model,
                                                  &Replicate::model) == std::ssize(replicates_);
  for (std::size_t lane = 0; lane < (lanes_are_alike ? 1 : lanes_); ++lane) {
    const Network& links = network(lane);
    for (std::size_t cell = lane; cell < real_cells(); cell += lanes_) {
      const std::size_t sources = links.degree(numbers_[cell]);
      const double total = is_weighted_ ? total_weight(incoming(cell, lane)) : double(sources);
      weigh(cell, lane, sources, total, from_loops_ ? links.loop(numbers_[cell]) : 0);
    }
  }
  for (std::size_t cell = 0; lanes_are_alike && cell < real_cells(); cell += lanes_) {
    std::fill_n(own_weights_.data() + cell, lanes_, own_weights_[cell]);
    std::fill_n(other_weights_.data() + cell, lanes_, other_weights_[cell]);
  }
}

inline void Layout::weigh(std::size_t cell, std::size_t lane, std::size_t sources, double total,
                          double loop) {
  const double given = self_weights_[self_weights_.size() == lanes_ ? lane : cell];
  if (weighs_equally_ && std::isnan(given) && sources > 0) {  // by far the commonest case
    own_weights_[cell] = other_weights_[cell] = 1 / double(std::int64_t(sources) + 1);
    return;
  }
  const auto [own, others] =
      from_loops_ ? split_weight(given, loop, total) : split_weight(given, 1, double(sources));
  own_weights_[cell] = own;
  // In a weighted network the shares sum to 1, and otherwise each is 1.
  other_weights_[cell] = others;
  if (others > 0 && !is_weighted_) {
    other_weights_[cell] = weighs_equally_ ? own : others / double(sources);
  }
  has_deaf_ |= others == 0;
  has_stubborn_ |= others == 0 && sources > 0;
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
    const Network& links = network(lane);
    for (std::size_t cell = lane; cell < real_cells(); cell += lanes_) {
      Slice& slice = slices_[wiring_.side_by_side ? cell / lanes_ : cell / gather_width];
      slice.slots = std::max<std::uint64_t>(slice.slots, links.degree(numbers_[cell]) + 1);
    }
  }
  std::uint64_t slots = 0;
  for (Slice& slice : slices_) slice.first_slot = std::exchange(slots, slots + slice.slots);
  slots_ = slots;
  sources_.assign(slots * pitch() + Prefetches::lead, wiring_.nobody);
  shares_.assign(is_weighted_ ? sources_.size() : 0, 0);
}

std::size_t Layout::first_entry(std::size_t cell) const {
  if (wiring_.side_by_side) return slices_[cell / lanes_].first_slot;
  return slices_[cell / gather_width].first_slot * gather_width + cell % gather_width;
}

void Layout::link_slices() {
  measure_slices();
  for (std::size_t lane = 0; lane < (wiring_.side_by_side ? 1 : lanes_); ++lane) {
    for (std::size_t cell = lane; cell < real_cells(); cell += lanes_) {
      if (lanes_ == 1) network(0).prefetch(shard().agents(), cell);
      fill_slots(cell, lane, incoming(cell, lane));
    }
  }
  // Filler hears itself, so that no rule meets an agent without a message.
  for (std::size_t cell = real_cells(); cell < cells(); ++cell) {
    sources_[first_entry(cell)] = first_place() + cell;
  }
}

// The agent takes its own place among its sources, in ascending order.
[[gnu::always_inline]] inline void Layout::fill_slots(std::size_t cell, std::size_t lane,
                                                      const Incoming& links) {
  const Shard& shard = *replicate(lane).shard;
  const Agent agent = numbers_[cell];
  const std::span<const Agent> sources = links.sources;
  const std::size_t first = first_entry(cell), step = pitch(), lanes = lanes_;
  const auto entry_of = [&](std::size_t k) {
    return first + (k + (sources[k] > agent ? 1 : 0)) * step;
  };
  const auto fill = [&, entries = sources_.data()](auto place_of) {
    std::size_t before = 0;
    for (std::size_t k = 0; k < sources.size(); ++k) {
      entries[entry_of(k)] = place_of(sources[k]) * lanes + lane;
      before += sources[k] < agent ? 1 : 0;
    }
    entries[first + before * step] = shard.first_place() + cell;
  };
  if (const auto table = shard.place_by_agent(); !table.empty()) {
    fill([table](Agent source) { return table[source]; });
  } else {
    fill([&](Agent source) { return shard.place(source); });
  }
  if (!is_weighted_) return;
  const double total = total_weight(links);
  for (std::size_t k = 0; k < sources.size(); ++k) shares_[entry_of(k)] = links.weights[k] / total;
}

}  // namespace credence
