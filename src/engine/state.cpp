#include "engine/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace credence {
namespace {

// Whole rows, and few enough that the columns of a stage stay in the first-level cache.
std::size_t choose_tile_size(const Layout& layout, const Plan& plan) {
  const Model& model = layout.model();
  std::size_t columns = model.columns_of(model.registry[model.belief]);
  bool holds_links = false;
  for (std::size_t f = 0; f < plan.fields.size(); ++f) {
    holds_links |= plan.fields[f].scope == Scope::link && plan.rooms[f] != Room::none;
  }
  if (holds_links) {
    columns += layout.first_link(layout.cells()) / std::max<std::size_t>(layout.cells(), 1);
  }
  const std::size_t unit = layout.sum_lanes();
  const std::size_t wanted = std::clamp<std::size_t>(8192 / columns, 64, 1024);
  // Permuted sums take the whole batch at once.
  if (PermutedSums::suits(layout) && layout.cells() <= 4 * wanted) return layout.cells();
  const std::size_t tiles = std::max<std::size_t>(1, (layout.cells() + wanted / 2) / wanted);
  return std::max<std::size_t>(1, (layout.cells() / unit + tiles - 1) / tiles) * unit;
}

}  // namespace

State::State(const Layout& layout, const Plan& plan)
    : layout_(layout),
      plan_(plan),
      tile_size_(choose_tile_size(layout, plan)),
      stores_(plan.fields.size()),
      mailboxes_(plan.fields.size()),
      replicates_(tile_size_),
      word_stamps_(layout.cells() / tile_size_ + 1),
      word_key_(layout.model().seed, Purpose::observation),
      watched_(layout.replicates().size(), 1) {
  const Model& model = layout.model();
  family = model.family.get();
  belief = model.belief;
  evidence.resize(model.world->arms());
  for (std::size_t i = 0; i < tile_size_; ++i) {
    replicates_[i] = layout.replicate(layout.lane_of(i)).number;
  }
  replicates = replicates_.data();
  numbers = layout.numbers();
  groups = layout.groups();
  has_deaf = layout.has_deaf();
  watched_.resize(layout.sum_lanes());
  scratch_.emplace_back(8, tile_size_);
  fields.resize(plan.fields.size());
  for (std::size_t f = 0; f < fields.size(); ++f) {
    if (plan.rooms[f] != Room::mailbox) continue;
    const std::size_t count = model.columns_of(plan.fields[f]);
    mailboxes_[f] = std::make_unique<Mailbox>(layout, count, tile_size_, plan.bridge.has_value());
  }
  layout.ranks().agree([&] {
    for (std::size_t f = 0; f < fields.size(); ++f) place_field({f}, plan.rooms[f]);
    for (std::size_t p = 0; p < model.registry.parameters.size(); ++p) place_parameter({p});
  });
}

std::size_t State::length_of(const FieldSpec& field, Room room) const {
  if (field.scope == Scope::replicate) return tile_size_;
  if (field.scope == Scope::agent) return room == Room::tile ? tile_size_ : layout_.cells();
  // Loops over links take whole vectors, even where a slice is one agent.
  constexpr std::size_t overrun = 8;
  if (room == Room::batch) return first_link(layout_.cells()) + overrun;
  std::size_t most = 0;
  for_each_tile([&](std::size_t first, std::size_t size) {
    most = std::max(most, first_link(first + size) - first_link(first));
  });
  return most + overrun;
}

void State::place_field(Field field, Room room) {
  const FieldSpec& spec = plan_.fields[field.index];
  const bool spans_batch = room >= Room::batch && spec.scope != Scope::replicate;
  FieldPlace& place = fields[field.index];
  place = {{}, spec.by_arm ? spec.columns : 0, spans_batch, spec.scope == Scope::link};
  place.columns.count = spec.columns;
  if (room == Room::none || room == Room::mailbox) return;
  const std::size_t length = length_of(spec, room);
  stores_[field.index] = ColumnStore(layout_.model().columns_of(spec), length);
  const Columns all = columns(field);
  place.columns = all.slice(0, spec.columns);
  if (spec.start.empty() || length == 0) return;
  for (std::size_t lane = 0; lane < layout_.lanes(); ++lane) {
    const std::vector<double>& start = layout_.replicate(lane).model->registry[field].start;
    for (std::size_t c = 0; c < all.count; ++c) all[c][lane] = start[c % start.size()];
  }
  repeat(all, layout_.lanes(), length);
}

void State::place_parameter(Parameter parameter) {
  const std::size_t lanes = layout_.lanes();
  const auto value_in = [&](const Replicate& one) -> auto& {
    return one.model->registry[parameter];
  };
  const bool by_agent =
      !std::ranges::all_of(layout_.replicates(), &AgentValue::is_constant, value_in);
  BigVector<double>& values =
      parameter_values_.emplace_back(by_agent ? layout_.cells() : tile_size_);
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const AgentValue& value = value_in(layout_.replicate(lane));
    if (!by_agent) {
      const bool is_new = lane == 0 || &value != &value_in(layout_.replicate(lane - 1));
      values[lane] = is_new ? value.of({}) : values[lane - 1];
    }
    for (std::size_t cell = lane; by_agent && cell < values.size(); cell += lanes) {
      values[cell] = value.of(layout_.id(cell, lane));
    }
  }
  if (!by_agent) repeat({values.data(), 0, 1}, lanes, tile_size_);
  const std::span<const double> distinct(values.data(), by_agent ? values.size() : lanes);
  const bool uniform = std::ranges::adjacent_find(distinct, std::not_equal_to{}) == distinct.end();
  parameters.push_back({values.data(), by_agent, uniform});
}

void State::evaluate(const Agents& agents, StartValue start, double* column) const {
  const std::size_t first = first_of(agents), lanes = layout_.lanes();
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const AgentValue& value = layout_.replicate(lane).model->registry.start_values[start.index];
    const double for_all = value.is_constant() ? value.of({}) : 0;
    for (std::size_t i = lane; i < agents.size(); i += lanes) {
      column[i] = value.is_constant() ? for_all : value.of(layout_.id(first + i, lane));
    }
  }
}

void State::edge_weights(const Agents& agents, double* by_link) const {
  const std::size_t first = first_of(agents), offset = first_link(first);
  std::fill(by_link, by_link + (first_link(first + agents.size()) - offset), 1);
  for (std::size_t cell = first; cell < std::min(first + agents.size(), layout_.real_cells());
       ++cell) {
    const Network& network = layout_.network(layout_.lane_of(cell));
    if (!network.weighted()) continue;
    const Agent agent = numbers[cell];
    const std::span<const Agent> sources = network.sources(agent);
    const std::size_t own = std::ranges::lower_bound(sources, agent) - sources.begin();
    std::size_t k = 0;
    layout_.for_each_link(cell, [&](std::size_t link) {
      if (k != own) by_link[link - offset] = network.weights(agent)[k < own ? k : k - 1];
      ++k;
    });
  }
}

void State::run(const Pass& pass) {
  for (const Field field : pass.publishes) {
    fields[field.index].columns = of_arm(mailboxes_[field.index]->draft(), field, 0);
  }
  const std::uint32_t now = step;
  const auto run_from = [&](std::size_t first, std::size_t size) {
    guard([&] { run_tile(pass, first, size); });
    step = now;  // a bridge has moved it on for this tile
  };
  if (pass.order == Stage::Order::any) {
    for_each_tile(run_from);
  } else if (pass.order == Stage::Order::collective) {
    for (const Stage& stage : pass.stages) stage.run(Agents(*this, 0, 0));
    has_deaf = layout_.has_deaf();  // the links may have changed
  } else if (pass.order == Stage::Order::by_agent) {
    for (std::size_t row = 0; row < layout_.rows(); ++row)
      run_from(row * layout_.lanes(), layout_.lanes());
  } else {
    run_from(0, layout_.sum_lanes());
    for (const Stage& stage : pass.stages) {
      for (const Field field : stage.writes) {
        if (plan_.fields[field.index].scope != Scope::replicate) continue;
        repeat(columns(field), layout_.sum_lanes(), tile_size_);
      }
    }
  }
  for (const Field field : pass.publishes) mailboxes_[field.index]->publish();
}

void State::run_tile(const Pass& pass, std::size_t first, std::size_t size) {
  Columns free = scratch_.back().columns();
  for (const Stage& stage : pass.stages) {
    for (std::size_t arm = 0; arm < (stage.by_arm ? evidence.size() : 1); ++arm) {
      const std::size_t blocks = scratch_.size();
      free_scratch = free;
      stage.run(Agents(*this, first, size, arm));
      if (scratch_.size() > blocks) free = scratch_.back().columns();
      if (stage.keeps_scratch) free = free_scratch;
    }
  }
}

Agents State::tile(std::size_t first, std::size_t size, std::size_t arm) {
  free_scratch = scratch_.back().columns();
  return {*this, first, size, arm};
}

void State::grow_scratch(std::size_t columns) {
  const std::size_t count = 2 * scratch_.back().columns().count + columns;
  free_scratch = scratch_.emplace_back(count, tile_size_).columns();
}

Columns State::of_arm(Columns all, Field field, std::size_t arm) const {
  const FieldPlace& place = fields[field.index];
  return all.slice(arm * place.columns_between_arms, place.columns.count);
}

Columns State::heard(Field field, std::size_t arm) const {
  if (!mailboxes_[field.index]) return {};  // an inbox that is only for its links
  return of_arm(mailboxes_[field.index]->heard(), field, arm);
}

Columns State::totals(Field field, std::size_t arm) const {
  return of_arm(mailboxes_[field.index]->totals(), field, arm);
}

const PermutedSums* State::permuted_sums() {
  if (!permuted_sums_ && PermutedSums::suits(layout_)) permuted_sums_.emplace(layout_);
  return permuted_sums_ ? &*permuted_sums_ : nullptr;
}

Agent State::agent_at(std::size_t place) {
  if (!agents_by_place_.empty()) return agents_by_place_[place];
  agents_by_place_.resize(layout_.places());
  std::copy_n(numbers, layout_.cells(), agents_by_place_.data() + layout_.first_place());
  const Shard& shard = layout_.shard();
  const Network& network = shard.network();
  const auto enter = [&](Agent agent) { agents_by_place_[shard.place(agent)] = agent; };
  if (layout_.ranks().size() == 1) return agents_by_place_[place];
  for (Agent agent = 0; shard.hears_everyone() && agent < network.agents(); ++agent) enter(agent);
  for (std::size_t row = 0; !shard.hears_everyone() && row < layout_.rows(); ++row) {
    std::ranges::for_each(network.sources(shard.agents()[row]), enter);
  }
  return agents_by_place_[place];
}

// The first tile keeps a copy, since it may be a step further on when the later ones come.
void State::copy_first_row(const Agents& agents, const std::vector<Field>& copied) {
  const std::size_t first = first_of(agents);
  std::size_t count = 0;
  for (const Field field : copied) count += columns(field).count;
  if (first_rows_.columns().count != count) first_rows_ = ColumnStore(count, tile_size_);
  count = 0;
  for (const Field field : copied) {
    const Columns own = columns(field), copy = first_rows_.columns().slice(count, own.count);
    count += own.count;
    if (first == 0) {
      Agents(*this, 0, layout_.sum_lanes()).copy(own, copy);
      repeat(copy, layout_.sum_lanes(), tile_size_);
    }
    agents.copy(copy, own.from(first));
  }
}

void State::read(Field field, std::size_t column, std::size_t lane,
                 std::vector<double>& append_to) {
  const double* values = columns(field)[column];
  const Scope scope = plan_.fields[field.index].scope;
  if (scope == Scope::link && link_keeper) link_keeper->open_fields();
  if (scope == Scope::replicate) return append_to.push_back(values[lane]);
  for (std::size_t cell = lane; cell < layout_.real_cells(); cell += layout_.lanes()) {
    if (scope == Scope::agent) append_to.push_back(values[cell]);
    if (scope == Scope::link) {
      layout_.for_each_link(cell, [&](std::size_t link) { append_to.push_back(values[link]); });
    }
  }
}

// Spare lanes and filler get a copy too, since zeros would send their tiles down the slow paths.
std::span<const double> State::write(Field field, std::size_t column, std::size_t lane,
                                     std::span<const double> values) {
  double* own = columns(field)[column];
  const Scope scope = plan_.fields[field.index].scope;
  if (scope == Scope::link && link_keeper) link_keeper->open_fields();
  const std::size_t lanes = layout_.lanes();
  const std::size_t copies = lane + 1 == layout_.replicates().size() ? lanes - lane : 1;
  const std::size_t length = scope == Scope::replicate ? tile_size_ : layout_.real_cells();
  std::size_t used = 0;
  for (std::size_t cell = lane; cell < length; cell += lanes) {
    if (scope == Scope::link) {
      layout_.for_each_link(cell, [&](std::size_t link) { own[link] = values[used++]; });
    } else {
      std::fill_n(own + cell, copies, values[scope == Scope::agent ? used++ : 0]);
    }
  }
  if (scope == Scope::agent && used > 0) std::fill(own + length, own + layout_.cells(), values[0]);
  return values.subspan(scope == Scope::replicate ? 1 : used);
}

const std::uint64_t* State::link_fates(const Agents& agents, Parameter chance) {
  return link_fates_.at(step, parameters[chance.index].values) + first_link(first_of(agents));
}

RandomWords State::shared_block(const Agents& agents, std::uint32_t steps) {
  const std::size_t first = first_of(agents), stride = (layout_.cells() / 16 + 1) * 16;
  if (word_steps_ != steps) {
    word_steps_ = steps;
    word_key_ = RandomKey(layout_.model().seed, Purpose::observation, steps);
    words_.resize(4 * stride);
    std::ranges::fill(word_stamps_, UINT64_MAX);
  }
  std::uint32_t* start = words_.data() + first;
  const RandomWords words{start, start + stride, start + 2 * stride, start + 3 * stride};
  if (std::exchange(word_stamps_[first / tile_size_], step / steps) != step / steps) {
    random_blocks(word_key_, replicates, numbers + first, step / steps, agents.size(), words);
  }
  return words;
}

void State::fail(std::size_t cell, const std::string& problem) {
  const std::size_t lane = layout_.lane_of(cell);
  if (cell >= layout_.real_cells() || watched_[lane] == 0) return;
  // What a step works out for an inactive agent is thrown away.
  const ParameterPlace& active = parameters[layout_.model().active.index];
  if (step > 0 && active.spans_batch && active.values[cell] == 0) return;
  const Agent agent = numbers[cell];
  const auto earlier = failures_.find(lane);
  if (earlier != failures_.end() &&
      std::pair(earlier->second.step, earlier->second.agent) <= std::pair(step, agent)) {
    return;
  }
  const std::string name = layout_.replicate(lane).model->names.text(agent);
  failures_[lane] = {step, agent, fmt::format("agent {} {}", name, problem)};
}

std::map<std::size_t, Failure> State::take_failures() {
  const Ranks& ranks = layout_.ranks();
  if (ranks.size() == 1 || !ranks.any(!failures_.empty() || exception_))
    return std::exchange(failures_, {});
  ranks.agree([&] {
    if (exception_) std::rethrow_exception(exception_);
  });
  Failure failure = failures_.empty() ? Failure{UINT32_MAX, UINT32_MAX, ""} : failures_[0];
  failures_.clear();
  const auto all = ranks.all_gather(std::array{failure.step, failure.agent});
  const auto earliest = std::ranges::min_element(all);
  ranks.broadcast(failure.what, int(earliest - all.begin()));
  return {{0, {(*earliest)[0], (*earliest)[1], failure.what}}};
}

}  // namespace credence
