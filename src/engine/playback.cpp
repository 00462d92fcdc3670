#include "engine/playback.hpp"

#include "network/contacts.hpp"

namespace credence {

Playback::Playback(Layout& layout, State& state) : layout_(layout), state_(state) {
  const Registry& registry = layout.model().registry;
  for (const Field field : registry.saved_fields()) {
    if (registry[field].scope != Scope::link) continue;
    const Columns columns = state.columns(field);
    for (std::size_t c = 0; c < columns.count; ++c) remembered_.push_back({columns[c], {}});
  }
  if (remembered_.empty()) return;
  std::size_t links = 0;
  for (std::size_t cell = 0; cell < layout.real_cells(); ++cell) {
    rest_starts_.push_back(links);
    links += layout.network(layout.lane_of(cell)).degree(layout.numbers()[cell]) + 1;
  }
  for (Remembered& column : remembered_) column.at_rest.resize(links);
  trace_links();
}

void Playback::show(std::uint64_t step) {
  if (std::exchange(shown_, step) == step) return;
  for (auto& [in_step, at_rest] : remembered_) {
    for (const Trace& trace : traces_) at_rest[trace.at_rest] = in_step[trace.link];
  }
  layout_.relink(networks_at(step));
  if (!remembered_.empty()) trace_links();
  for (auto& [in_step, at_rest] : remembered_) {
    for (const Trace& trace : traces_) in_step[trace.link] = at_rest[trace.at_rest];
  }
}

std::vector<Network> Playback::networks_at(std::uint64_t step) const {
  std::vector<Network> networks;
  for (std::size_t lane = 0; lane < layout_.lanes(); ++lane) {
    const Replicate& one = layout_.replicate(lane);
    const Network& all = one.shard->network();
    if (lane > 0 && one.shard == layout_.replicate(lane - 1).shard) {
      networks.push_back(networks.back());
    } else {
      networks.push_back(step == all_steps ? all : one.model->contacts->network_at(step));
    }
  }
  return networks;
}

// At rest an agent's links are in the order of their senders, as they are in its slots.
void Playback::trace_links() {
  traces_.clear();
  for (std::size_t cell = 0; cell < layout_.real_cells(); ++cell) {
    const std::size_t lane = layout_.lane_of(cell);
    const Agent agent = layout_.numbers()[cell];
    const auto ever = layout_.replicate(lane).shard->network().sources(agent);
    const auto now = layout_.network(lane).sources(agent);
    const std::size_t own = std::ranges::lower_bound(now, agent) - now.begin();
    std::size_t k = 0;
    layout_.for_each_link(cell, [&](std::size_t link) {
      const Agent sender = k == own ? agent : now[k < own ? k : k - 1];
      const std::size_t earlier = std::ranges::lower_bound(ever, sender) - ever.begin();
      traces_.push_back({link, rest_starts_[cell] + earlier + (k > own ? 1 : 0)});
      ++k;
    });
  }
}

}  // namespace credence
