#include "study/handover.hpp"

#include "study/saved_state.hpp"

namespace credence {
namespace {

struct CarriedField {
  Field from, to;
};

std::vector<CarriedField> carried_fields(const Registry& from, const Model& next) {
  const Registry& to = next.registry;
  std::vector<CarriedField> carried;
  for (const Field field : to.saved_fields()) {
    const std::optional<Field> old = from.field(to[field].name);
    if (!old || !from[*old].saved || std::ranges::count(next.begins_anew, field) > 0) continue;
    const auto form = [](const FieldSpec& spec) {
      return std::tuple(spec.scope, spec.by_arm, spec.columns);
    };
    if (form(from[*old]) == form(to[field])) carried.push_back({*old, field});
  }
  return carried;
}

/// For each real cell of one layout, the agent's cell in another that has it on the same rank.
std::vector<std::uint32_t> new_cells(const Layout& from, const Layout& to) {
  std::vector<std::uint32_t> cells(from.real_cells());
  for (std::size_t lane = 0; lane < from.lanes(); ++lane) {
    const Shard& shard = *to.replicate(lane).shard;
    for (std::size_t cell = lane; cell < cells.size(); cell += from.lanes()) {
      const std::size_t row = shard.place(from.numbers()[cell]) - shard.first_place();
      cells[cell] = std::uint32_t(row * to.lanes() + lane);
    }
  }
  return cells;
}

// Without `cells` the agents keep theirs, as they must for a field of links.
void copy_locally(Batch& from, Batch& to, CarriedField field,
                  std::span<const std::uint32_t> cells) {
  const Layout& layout = to.layout();
  const Columns old = from.state().columns(field.from), now = to.state().columns(field.to);
  std::vector<double> values;
  for (std::size_t c = 0; c < now.count; ++c) {
    if (layout.model().registry[field.to].scope == Scope::agent) {
      if (cells.empty()) std::copy_n(old[c], layout.cells(), now[c]);
      for (std::size_t cell = 0; cell < cells.size(); ++cell) now[c][cells[cell]] = old[c][cell];
      continue;
    }
    for (std::size_t lane = 0; lane < layout.replicates().size(); ++lane) {
      values.clear();
      from.state().read(field.from, c, lane, values);
      to.state().write(field.to, c, lane, values);
    }
  }
}

/// Who sends each of the messages of this rank's share of the agents, and where each agent's start.
struct Senders {
  Senders(const Replicate& replicate, const StateShare& state) {
    const Network& network = replicate.shard->network();
    const Interval agents = Interval::share(network.agents(), replicate.shard->ranks());
    for (Agent agent = agents.first; agent < agents.last; ++agent) {
      const std::span<const Agent> sources = network.sources(agent);
      const auto later = std::ranges::lower_bound(sources, agent);
      all.insert(all.end(), sources.begin(), later);
      all.push_back(agent);
      all.insert(all.end(), later, sources.end());
      starts.push_back(all.size());
    }
    if (const auto& rewiring = replicate.model->rewiring)
      all = state.at(rewiring->sources.index)[0];
  }

  std::vector<double> all;  // each agent's ascend, and are followed by any vacant places
  std::vector<std::size_t> starts{0};
};

/// The old and the new places of the links that both have.
std::vector<std::pair<std::size_t, std::size_t>> kept_links(const Senders& old,
                                                            const Senders& now) {
  std::vector<std::pair<std::size_t, std::size_t>> kept;
  for (std::size_t agent = 0; agent + 1 < now.starts.size(); ++agent) {
    std::size_t from = old.starts[agent];
    for (std::size_t to = now.starts[agent]; to < now.starts[agent + 1]; ++to) {
      while (from < old.starts[agent + 1] && old.all[from] < now.all[to]) ++from;
      if (from < old.starts[agent + 1] && old.all[from] == now.all[to]) kept.emplace_back(from, to);
    }
  }
  return kept;
}

// A rewired network is itself in the saved fields of links.
bool keeps_rewired_links(const Model& next, const std::vector<CarriedField>& carried) {
  return next.rewiring &&
         std::ranges::count(carried, next.rewiring->sources, &CarriedField::to) > 0;
}

// Another network puts the agents in other rows, and perhaps on other ranks.
void move_by_agent(Batch& from, Batch& to, std::size_t lane,
                   const std::vector<CarriedField>& carried) {
  const Replicate &before = from.layout().replicate(lane), &after = to.layout().replicate(lane);
  StateShare old = read_share(from, lane), now = read_share(to, lane);
  const auto is_matched = [&](const CarriedField& field) {
    return after.model->registry[field.to].scope == Scope::link &&
           !keeps_rewired_links(*after.model, carried);
  };
  std::vector<std::pair<std::size_t, std::size_t>> kept;
  if (std::ranges::any_of(carried, is_matched)) kept = kept_links({before, old}, {after, now});
  for (const CarriedField& field : carried) {
    auto &old_columns = old[field.from.index], &columns = now[field.to.index];
    if (!is_matched(field)) {
      columns = std::move(old_columns);
      continue;
    }
    for (std::size_t c = 0; c < columns.size(); ++c) {
      for (const auto& [old_place, place] : kept) columns[c][place] = old_columns[c][old_place];
    }
  }
  write_share(to, lane, now);
}

}  // namespace

void hand_over(Batch& from, Batch& to) {
  const Registry& registry = to.layout().model().registry;
  const auto carried = carried_fields(from.layout().model().registry, to.layout().model());
  const bool resets_links =
      from.layout().model().rewiring && !keeps_rewired_links(to.layout().model(), carried);
  const bool keeps_rows =
      !resets_links && std::ranges::equal(from.layout().replicates(), to.layout().replicates(), {},
                                          &Replicate::shard, &Replicate::shard);
  const bool has_new_links = !keeps_rows && to.layout().model().has_link_fields();
  const bool is_local = keeps_rows || (!has_new_links && to.layout().ranks().size() == 1);
  std::vector<std::uint32_t> cells;
  if (is_local && !keeps_rows) cells = new_cells(from.layout(), to.layout());
  const auto carry = [&] {
    if (is_local) {
      for (const CarriedField& field : carried) copy_locally(from, to, field, cells);
      return;
    }
    for (std::size_t lane = 0; lane < to.layout().replicates().size(); ++lane) {
      move_by_agent(from, to, lane, carried);
    }
  };
  to.start();
  to.state().take_failures();  // they are about the priors, which are past
  to.state().step = from.step();
  carry();
  if (!has_new_links && carried.size() == registry.saved_fields().size()) return;
  to.start_memories();
  carry();
}

}  // namespace credence
