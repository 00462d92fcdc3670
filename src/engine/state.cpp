#include "engine/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>
#include <utility>

#include "random/blocks.hpp"

namespace credence {
namespace {

// Whole rows, and few enough that the columns of a stage stay in the first-level cache.
std::size_t choose_tile_size(const Model& model, const Layout& layout) {
  const std::size_t unit = std::max<std::size_t>(layout.lanes(), 8);
  const std::size_t wanted = std::clamp<std::size_t>(8192 / model.state_columns(), 64, 1024);
  const std::size_t tiles = std::max<std::size_t>(1, (layout.cells() + wanted / 2) / wanted);
  return std::max<std::size_t>(1, (layout.cells() / unit + tiles - 1) / tiles) * unit;
}

}  // namespace

State::State(const Model& model, const Layout& layout)
    : model_(model),
      layout_(layout),
      tile_size_(choose_tile_size(model, layout)),
      beliefs_(model.state_columns(), layout.cells()),
      replicates_(tile_size_),
      live_(layout.members().size(), true),
      word_stamps_(layout.cells() / tile_size_ + 1),
      word_key_(model.seed, Purpose::observation) {
  family = model.family.get();
  state = beliefs_.columns();
  belief_columns = family->flat.size();
  columns_per_arm = model.columns_per_arm();
  evidence.resize(model.world->arms);
  for (std::size_t i = 0; i < tile_size_; ++i) {
    replicates_[i] = layout.member(i % layout.lanes()).replicate;
  }
  replicates = replicates_.data();
  numbers = layout.numbers();
  groups = layout.groups();
  live_.resize(layout.lanes(), false);
  scratch_.emplace_back(8, tile_size_);
  fill_parameters();
}

void State::fill_parameters() {
  for (const AgentValue& value : model_.parameters) {
    BigVector<double>& values = parameter_values_.emplace_back();
    if (value.is_constant()) {
      values.assign(tile_size_, value.at({}));
    } else {
      values.resize(layout_.cells());
      for (std::size_t c = 0; c < values.size(); ++c) values[c] = value.at(layout_.id(c));
    }
    parameters.push_back({values.data(), !value.is_constant()});
  }
}

void State::grow_scratch(std::size_t columns) {
  const std::size_t count = 2 * scratch_.back().columns().count + columns;
  free_scratch = scratch_.emplace_back(count, tile_size_).columns();
}

RandomWords State::shared_block(std::size_t first, std::size_t size, std::uint32_t steps) {
  const std::size_t stride = (layout_.cells() / 16 + 1) * 16;
  if (word_steps_ != steps) {
    word_steps_ = steps;
    word_key_ = RandomKey(model_.seed, Purpose::observation, steps);
    words_.resize(4 * stride);
    std::ranges::fill(word_stamps_, UINT64_MAX);
  }
  std::uint32_t* start = words_.data() + first;
  const RandomWords words{start, start + stride, start + 2 * stride, start + 3 * stride};
  if (std::exchange(word_stamps_[first / tile_size_], step / steps) != step / steps) {
    random_blocks(word_key_, replicates, numbers + first, step / steps, size, words);
  }
  return words;
}

void State::fail(std::size_t cell, const std::string& problem) {
  if (cell >= layout_.rows() * layout_.lanes() || !live_[cell % layout_.lanes()]) return;
  const AgentId agent = layout_.id(cell);
  const std::tuple failure{step, agent.replicate, agent.number, problem};
  if (!failure_ || failure < *failure_) failure_ = failure;
}

void State::raise_failure() const {
  if (!layout_.shard().ranks().any(failure_.has_value())) return;
  layout_.shard().ranks().agree([&] {
    if (!failure_) return;
    const auto& [when, replicate, agent, problem] = *failure_;
    throw InputError(fmt::format("agent {} {} at step {} of replicate {}", model_.names.text(agent),
                                 problem, when, replicate));
  });
}

}  // namespace credence
