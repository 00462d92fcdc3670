#include "engine/layout.hpp"

#include <algorithm>
#include <utility>

namespace credence {
namespace {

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

Layout::Layout(const Model& model, std::vector<Member> members)
    : members_(std::move(members)),
      lanes_(members_.size() == 1 ? 1 : (members_.size() + 7) / 8 * 8) {
  const bool one_network = std::ranges::all_of(
      members_, [&](const Member& member) { return member.shard == members_[0].shard; });
  links_.side_by_side = one_network && (lanes_ > 1 || model.rule->sequential);
  links_.width = links_.side_by_side ? lanes_ : Links::gather_width;
  name_cells();
  links_.nobody = cells() + shard().halo().size();
  weigh(model.self_weight);
  const bool complete = one_network && shard().network().is_complete();
  complete ? link_everyone() : link_slices();
  links_.complete = complete && !model.rule->sequential;
  if (is_large() && !complete && !links_.side_by_side) plan_prefetches();
  links_.slices = slices_.data();
  links_.cells = sources_.data();
  links_.share_step = shares_.empty() ? 0 : 1;
  if (shares_.empty()) shares_.assign(Links::gather_width, 1);
  links_.shares = shares_.data();
}

void Layout::name_cells() {
  numbers_.resize((rows() * lanes_ + 7) / 8 * 8);
  const bool grouped = shard().ranks().any(!members_[0].groups.empty());
  groups_.resize(grouped ? cells() : 0);
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const Member& one = member(lane);
    const std::uint64_t first = one.shard->network().held().first;
    for (std::size_t row = 0; row < rows(); ++row) {
      const Agent agent = numbers_[row * lanes_ + lane] = one.shard->agents()[row];
      if (grouped) groups_[row * lanes_ + lane] = one.groups[agent - first];
    }
  }
}

void Layout::weigh(const SelfWeight& self_weight) {
  links_.equal = self_weight.default_or_one && !shard().network().weighted();
  own_weights_.assign(cells(), 1);
  other_weights_.assign(cells(), 1);
  for (std::size_t cell = 0; cell < rows() * lanes_; ++cell) {
    const AgentId agent = id(cell);
    const Network& network = member(lane_of(cell)).shard->network();
    const auto [own, others] =
        split_weight(network, agent.number, self_weight.value.of(agent), self_weight.from_loops);
    own_weights_[cell] = own;
    other_weights_[cell] = others == 0 || network.weighted() ? others
                           : links_.equal                    ? own
                                          : others / network.degree(agent.number);
    links_.has_deaf |= others == 0;
  }
  if (links_.equal && !links_.has_deaf) own_weights_ = BigVector<double>();
  links_.other_weights = other_weights_.data();
  links_.own_weights = own_weights_.empty() ? other_weights_.data() : own_weights_.data();
}

// All slices share one list of everyone.
void Layout::link_everyone() {
  const Agent agents = shard().network().agents();
  const std::size_t pitch = links_.side_by_side ? 1 : Links::gather_width;
  for (Agent agent = 0; agent < agents; ++agent) {
    sources_.insert(sources_.end(), pitch, shard().row(agent) * lanes_);
  }
  slices_.assign(cells() / links_.width, {0, agents});
}

void Layout::link_slices() {
  const std::size_t pitch = links_.side_by_side ? 1 : Links::gather_width;
  const auto for_each_lead = [&](std::size_t slice, auto visit) {
    const std::size_t first = slice * links_.width, last = std::min(first + pitch, rows() * lanes_);
    for (std::size_t cell = first; cell < last; ++cell) visit(cell, cell - first);
  };
  slices_.resize(cells() / links_.width);
  std::uint64_t slots = 0;
  for (std::size_t s = 0; s < slices_.size(); ++s) {
    std::uint32_t longest = 0;
    for_each_lead(s, [&](std::size_t cell, std::size_t) {
      longest =
          std::max(longest, member(lane_of(cell)).shard->network().degree(numbers_[cell]) + 1);
    });
    slices_[s] = {slots, longest};
    slots += longest;
  }
  sources_.assign(slots * pitch, links_.nobody);
  shares_.resize(shard().network().weighted() ? sources_.size() : 0);
  for (std::size_t s = 0; s < slices_.size(); ++s) {
    for_each_lead(s, [&](std::size_t cell, std::size_t offset) {
      if (lanes_ == 1) shard().network().prefetch(shard().agents(), cell);
      fill_slots(cell, slices_[s].first_slot * pitch + offset, pitch);
    });
  }
  // Filler hears itself, so that no rule meets an agent without a message.
  for (std::size_t cell = rows() * lanes_; cell < cells() && !links_.side_by_side; ++cell) {
    sources_[slices_.back().first_slot * pitch + cell % pitch] = cell;
  }
}

// A processor does not look far enough ahead to hide the misses of a small world's shortcuts. So
// each slot names one cache line that is soon needed and was not used lately. Where that is not
// enough, as in a scale-free network, memory is the limit anyway.
void Layout::plan_prefetches() {
  constexpr std::size_t width = Links::gather_width, cells_per_line = 8;
  const std::size_t least_lead = 32, most_lead = 1024;
  std::vector<std::uint32_t> recent(2048, UINT32_MAX);  // a model of the cache
  foresight_.assign(sources_.size() / width, links_.nobody);
  std::size_t free = 0;
  for (std::size_t i = most_lead * width; i < sources_.size(); ++i) {
    const std::uint32_t line = sources_[i] / cells_per_line;
    const bool misses = std::exchange(recent[line % 2048], line) != line;
    free = std::max(free, i / width - most_lead);
    foresight_[free] = sources_[i];
    free += misses && free + least_lead < i / width ? 1 : 0;
  }
  links_.foresight = foresight_.data();
}

// The agent takes its own place among its sources, in ascending order.
void Layout::fill_slots(std::size_t cell, std::size_t first, std::size_t pitch) {
  const std::size_t lane = lane_of(cell);
  const Shard& shard = *member(lane).shard;
  const Agent agent = numbers_[cell];
  const std::span<const Agent> sources = shard.network().sources(agent);
  const double total = shares_.empty() ? 0 : incoming_weight(shard.network(), agent);
  std::size_t before = 0;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    const bool after = sources[k] > agent;
    const std::size_t slot = first + (k + (after ? 1 : 0)) * pitch;
    sources_[slot] = shard.row(sources[k]) * lanes_ + lane;
    if (!shares_.empty()) shares_[slot] = shard.network().weights(agent)[k] / total;
    before += after ? 0 : 1;
  }
  sources_[first + before * pitch] = cell;
}

}  // namespace credence
