#include "engine/batch.hpp"

#include <algorithm>

#include "engine/playback.hpp"
#include "engine/rewirer.hpp"

namespace credence {
namespace {

// One rank may run out of memory alone, and the others must not be left waiting.
std::unique_ptr<Layout> lay_out(std::vector<Replicate> replicates) {
  const Ranks ranks = replicates[0].shard->ranks();
  std::unique_ptr<Layout> layout;
  ranks.agree([&] { layout = std::make_unique<Layout>(std::move(replicates)); });
  return layout;
}

}  // namespace

Batch::Batch(std::vector<Replicate> replicates, const std::vector<Field>& recorded)
    : layout_(lay_out(std::move(replicates))),
      saved_(layout_->model().registry.saved_fields()),
      plan_(*layout_, recorded, watching_stages()),
      state_(*layout_, plan_),
      census_(state_, plan_) {
  if (layout_->model().contacts) link_keeper_ = std::make_unique<Playback>(*layout_, state_);
  if (layout_->model().rewiring) link_keeper_ = std::make_unique<Rewirer>(*layout_, state_);
  state_.link_keeper = link_keeper_.get();
  if (layout_->model().pairing) meetings_.emplace(state_, plan_);
  if (Settling::applies(state_, plan_)) settling_.emplace(state_);
}

Stages Batch::watching_stages() {
  const Model& model = layout_->model();
  if (!model.stop->is_tested()) return {};
  const Field obstacles = model.stop->obstacles();
  largest_obstacles_ = ColumnStore(model.registry[obstacles].columns, layout_->sum_lanes());
  const auto run = [this, obstacles](const Agents& agents) {
    const Columns own = agents[obstacles], largest = largest_obstacles_.columns();
    for (std::size_t c = 0; c < own.count; ++c) raise_to_tile(*layout_, agents, own[c], largest[c]);
  };
  return {{.name = "find the largest obstacles", .reads = {obstacles}, .run = run}};
}

void Batch::run(std::span<const Pass> passes) {
  for (const Pass& pass : passes) {
    pass.order == Stage::Order::in_pairs ? meetings_->hold(pass) : state_.run(pass);
  }
}

void Batch::start() { run(plan_.start); }

void Batch::restart(std::uint32_t step) {
  run(plan_.restart);
  state_.step = step;
}

void Batch::take_step(const Passes& passes) {
  const Columns largest = largest_obstacles_.columns();
  std::fill(largest[0], largest[largest.count], -infinity);
  ++state_.step;
  run(passes);
}

void Batch::advance(std::uint32_t steps, bool is_recorded) {
  const bool ends_in_full =
      plan_.has_waiting_stages || (is_recorded && !plan_.recorded_step.empty());
  const std::uint32_t last = step() + steps - (ends_in_full ? 1 : 0);
  if (plan_.bridge && step() < last) {
    const std::span<const Pass> passes = plan_.step, opening = opening_of(plan_.step);
    const auto between = passes.first(passes.size() - 1).subspan(opening.size() + 1);
    ++state_.step;
    run(passes.first(passes.size() - 1));
    while (step() < last) {
      ++state_.step;
      run(opening);
      --state_.step;
      state_.run(*plan_.bridge);
      ++state_.step;
      run(between);
    }
    run(passes.last(1));
  }
  while (step() < last) take_step(plan_.step);
  if (ends_in_full) take_step(plan_.recorded_step);
}

std::vector<Ending> Batch::advance_to_stops(std::uint32_t last, bool is_recorded) {
  const std::uint32_t last_quiet = is_recorded && !plan_.recorded_step.empty() ? last - 1 : last;
  if (settling_ && step() < last_quiet) return settling_->advance(last_quiet);
  advance(1, is_recorded && step() + 1 == last);
  std::vector<Ending> endings;
  for (const std::size_t lane : stopping_lanes()) endings.push_back({lane, step()});
  return endings;
}

std::vector<std::size_t> Batch::stopping_lanes() {
  merge_largest(*layout_, largest_obstacles_.columns());
  const Agents row = state_.tile(0, layout_->sum_lanes());
  double* decisions = row.scratch()[0];
  layout_->model().stop->decide(row, largest_obstacles_.columns(), decisions);
  const bool any = vectorize_any(row.size(), [=, watched = state_.watched()](std::size_t lane) {
    return (decisions[lane] *= watched[lane]) != Stop::goes_on;
  });
  if (!any) return {};
  std::vector<std::size_t> ending, if_cut_off;
  for (std::size_t lane = 0; lane < layout_->replicates().size(); ++lane) {
    if (decisions[lane] == Stop::goes_on) continue;
    (decisions[lane] == Stop::ends ? ending : if_cut_off).push_back(lane);
  }
  if (if_cut_off.empty()) return ending;
  const std::vector<bool> swayed = census_.find_swayed();
  std::ranges::copy_if(if_cut_off, std::back_inserter(ending),
                       [&](auto lane) { return !swayed[lane]; });
  return ending;
}

ColumnStore Batch::report(const Variable& variable, std::size_t arm) {
  const std::size_t hypotheses = layout_->model().family->hypotheses.size();
  ColumnStore store(variable.by_hypothesis ? hypotheses : 1, layout_->cells());
  state_.for_each_tile([&](std::size_t first, std::size_t size) {
    state_.guard(
        [&] { variable.write(state_.tile(first, size, arm), store.columns().from(first)); });
  });
  return store;
}

std::vector<double> Batch::save(std::size_t lane) {
  std::vector<double> values;
  values.reserve(layout_->rows() * state_.columns(layout_->model().belief).count);
  for (const Field field : saved_) {
    for (std::size_t c = 0; c < state_.columns(field).count; ++c)
      state_.read(field, c, lane, values);
  }
  return values;
}

void Batch::load(std::size_t lane, std::span<const double> values) {
  for (const Field field : saved_) {
    for (std::size_t c = 0; c < state_.columns(field).count; ++c) {
      values = state_.write(field, c, lane, values);
    }
  }
}

}  // namespace credence
