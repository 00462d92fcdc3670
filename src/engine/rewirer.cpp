#include "engine/rewirer.hpp"

namespace credence {
namespace {

using Replace = Rewiring::Replace;

// A link from an agent who is not there would be down, and so could never be dropped again.
std::vector<Agent> active_agents(const Replicate& replicate) {
  const Model& model = *replicate.model;
  std::vector<Agent> active;
  if (!model.presence) return active;
  const AgentValue& is_active = model.registry[model.presence->active()];
  const std::vector<std::uint8_t>& groups = replicate.membership.groups;
  for (Agent agent = 0; agent < replicate.shard->network().agents(); ++agent) {
    const AgentId id{agent, replicate.number, groups.empty() ? 0U : groups[agent]};
    if (is_active.of(id) != 0) active.push_back(agent);
  }
  return active;
}

}  // namespace

Network current_network(const Layout& layout, State& state, std::size_t lane) {
  const Network& first = layout.replicate(lane).shard->network();
  const std::optional<Rewiring>& rewiring = layout.model().rewiring;
  if (!rewiring) return first;
  const double* sources = state.columns(rewiring->sources)[0];
  const double* weights = rewiring->weights ? state.columns(*rewiring->weights)[0] : nullptr;
  EdgeList own{first.agents(), true};
  for (std::size_t cell = lane; cell < layout.real_cells(); cell += layout.lanes()) {
    const Agent agent = layout.numbers()[cell];
    layout.for_each_link(cell, [&](std::size_t link) {
      const bool is_own = sources[link] == agent;
      if (sources[link] == Rewiring::vacant || (is_own && first.loop(agent) == 0)) return;
      own.edges.push_back({Agent(sources[link]), agent});
      if (weights) own.weights.push_back(is_own ? first.loop(agent) : weights[link]);
    });
  }
  const Ranks& ranks = layout.ranks();
  return build_network(
      {own.agents, true, ranks.concatenate(own.edges), ranks.concatenate(own.weights)});
}

Rewirer::Rewirer(Layout& layout, State& state)
    : layout_(layout),
      state_(state),
      rewiring_(layout.model().rewiring.value()),
      key_(layout.model().seed, Purpose::rewiring),
      sources_(state.columns(rewiring_.sources)[0]),
      weights_(rewiring_.weights ? state.columns(*rewiring_.weights)[0] : nullptr),
      dropped_(state.columns(rewiring_.dropped)[0]),
      dropping_(state.columns(rewiring_.dropping)[0]),
      newcomers_(layout.network(0).agents()) {
  const Registry& registry = layout.model().registry;
  for (const Field field : registry.saved_fields()) {
    const FieldSpec& spec = registry[field];
    if (spec.scope != Scope::link || field == rewiring_.sources) continue;
    const Columns columns = state.columns(field);
    for (std::size_t c = 0; c < columns.count; ++c) {
      carried_.push_back({columns[c], spec.start.empty() ? 0 : spec.start[c % spec.start.size()]});
    }
  }
  for (std::size_t cell = 0; cell < layout.real_cells(); ++cell) enter_first_links(cell);
  if (weights_) state.edge_weights(Agents(state, 0, layout.cells()), weights_);
  for (const Replicate& one : layout.replicates()) active_.push_back(active_agents(one));
  if (std::ranges::count(rewiring_.replace, Replace::by_friend) == 0) return;
  for (const Replicate& one : layout.replicates()) lists_.emplace_back(one.shard->network());
}

void Rewirer::enter_first_links(std::size_t cell) {
  const Agent agent = layout_.numbers()[cell];
  const std::span<const Agent> sources = layout_.network(layout_.lane_of(cell)).sources(agent);
  senders_.assign(sources.begin(), sources.end());
  senders_.insert(std::ranges::lower_bound(senders_, agent), agent);
  auto next = senders_.begin();
  layout_.for_each_link(cell, [&](std::size_t link) { sources_[link] = *next++; });
}

void Rewirer::find_current() {
  if (!std::exchange(is_stale_, false)) return;
  for (std::size_t cell = 0; cell < layout_.real_cells(); ++cell) lay_out(cell);
  for (std::size_t lane = 0; lane < lists_.size(); ++lane) {
    lists_[lane] = SourceLists(current_network(layout_, state_, lane));
  }
}

void Rewirer::rewire() {
  state_.for_each_tile([&](std::size_t first, std::size_t size) {
    double* drops = dropping_ + first;
    if (!vectorize_any(size, [drops](std::size_t i) { return drops[i] != 0; })) return;
    for (std::size_t cell = first; cell < first + size; ++cell) {
      if (dropping_[cell] == 0) continue;
      dropping_[cell] = 0;
      // Spare lanes and replicates that have ended keep their links.
      if (state_.watched()[layout_.lane_of(cell)] == 0) continue;
      read_slots(cell);
      replace_dropped(cell);
      write_slots(cell);
      lay_out(cell);
    }
  });
  if (lists_.empty()) return;
  for (const Change& change : layout_.ranks().concatenate(changes_)) {
    lists_[change.lane].replace(change.listener, change.dropped, change.taken);
  }
  changes_.clear();
}

void Rewirer::read_slots(std::size_t cell) {
  slots_.clear();
  senders_.clear();
  layout_.for_each_link(cell, [&](std::size_t link) {
    if (sources_[link] == Rewiring::vacant) return;
    senders_.push_back(Agent(sources_[link]));
    slots_.push_back({senders_.back(), link});
  });
}

void Rewirer::replace_dropped(std::size_t cell) {
  const std::size_t lane = layout_.lane_of(cell);
  const AgentId id = layout_.id(cell, lane);
  const Replace replace = rewiring_.replace[id.group];
  newcomers_.begin(senders_, active_[lane]);
  if (replace == Replace::by_friend) newcomers_.prefer_friends(lists_[lane], id.number);
  Stream stream(key_, id.replicate, id.number, state_.step);
  for (Slot& slot : slots_) {
    if (std::exchange(dropped_[slot.link], 0) == 0) continue;
    const Agent taken = replace == Replace::by_nobody ? no_agent : newcomers_.draw(stream);
    if (taken == no_agent && replace != Replace::by_nobody) continue;
    if (!lists_.empty()) changes_.push_back({std::uint32_t(lane), id.number, slot.sender, taken});
    slot = {taken, slot.link, true};
  }
  std::ranges::sort(slots_, {}, &Slot::sender);
}

// The slots that are filled come first, in the order of their senders.
void Rewirer::write_slots(std::size_t cell) {
  const auto write = [&](double* column, auto value_of) {
    values_.resize(slots_.size());
    std::ranges::transform(slots_, values_.begin(), value_of);
    std::size_t k = 0;
    layout_.for_each_link(cell, [&](std::size_t link) {
      if (k < values_.size()) column[link] = values_[k++];
    });
  };
  write(sources_, [](const Slot& slot) {
    return slot.sender == no_agent ? Rewiring::vacant : double(slot.sender);
  });
  for (const Carried& column : carried_) {
    const bool is_taken_over = column.values == weights_;
    write(column.values, [&](const Slot& slot) {
      return slot.is_new && !is_taken_over ? column.when_new : column.values[slot.link];
    });
  }
}

void Rewirer::lay_out(std::size_t cell) {
  const Agent agent = layout_.numbers()[cell];
  senders_.clear();
  values_.clear();
  layout_.for_each_link(cell, [&](std::size_t link) {
    if (sources_[link] == Rewiring::vacant || sources_[link] == agent) return;
    senders_.push_back(Agent(sources_[link]));
    if (weights_) values_.push_back(weights_[link]);
  });
  layout_.relink(cell, {senders_, values_, layout_.network(layout_.lane_of(cell)).loop(agent)});
}

}  // namespace credence
