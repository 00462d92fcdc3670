#include "study/simulation.hpp"

namespace credence {
namespace {

std::vector<std::uint32_t> replicates_of(Block block) {
  std::vector<std::uint32_t> replicates(block.size());
  std::iota(replicates.begin(), replicates.end(), block.first);
  return replicates;
}

template <class Items>
std::vector<std::uint32_t> replicates_of(const Items& items) {
  std::vector<std::uint32_t> replicates;
  replicates.reserve(items.size());
  for (const auto& item : items) replicates.push_back(item.replicate);
  return replicates;
}

/// Calls visit(lane, column, courier, first value) for this rank's share of each column of state.
/// `offset_of(lane)` is where that replicate's state starts.
template <class Offset, class Visit>
void for_each_state_column(const Model& model, const Layout& layout, Offset offset_of,
                           Visit visit) {
  const std::uint64_t agents = layout.shard().network().agents();
  const Block share = Block::share(agents, layout.shard().ranks());
  for (std::size_t lane = 0; lane < layout.members().size(); ++lane) {
    const Shard::Courier courier = layout.member(lane).shard->courier(share);
    for (std::size_t column = 0; column < model.state_columns(); ++column) {
      const std::uint64_t start = offset_of(lane) + column * agents;
      visit(lane, column, courier, Block{start + share.first, start + share.last});
    }
  }
}

}  // namespace

Simulation::Simulation(Study& study, std::uint64_t condition,
                       const std::vector<std::uint32_t>& replicates, Writer& writer)
    : plan_(study.plan()),
      writer_(writer),
      condition_(condition),
      model_(study.condition(condition).model),
      live_(replicates.size()) {
  std::vector<Member> members;
  members.reserve(live_);
  for (const std::uint32_t replicate : replicates) {
    members.push_back(study.member(condition, replicate));
  }
  batch_ = std::make_unique<Batch>(model_, std::move(members));
}

Simulation::Simulation(Study& study, const Stretch& stretch, Writer& writer,
                       NetworkRecorder& networks)
    : Simulation(study, stretch.condition, replicates_of(stretch.replicates), writer) {
  for (const Member& member : batch_->layout().members()) networks.record(condition_, member);
  batch_->start();
  open_recorders(0);
  review();
}

Simulation::Simulation(Study& study, std::span<const Suspended> suspended,
                       const h5::File& checkpoint, Writer& writer)
    : Simulation(study, suspended[0].condition, replicates_of(suspended), writer) {
  std::vector<double> by_row(batch_->layout().rows());
  for_each_state_column(
      model_, batch_->layout(), [&](std::size_t lane) { return suspended[lane].offset; },
      [&](std::size_t lane, std::size_t column, const Shard::Courier& courier, Block values) {
        courier.hand_back(read_state_values(checkpoint, values), by_row);
        batch_->load(column, lane, by_row);
      });
  batch_->resume_at(suspended[0].step);
  open_recorders(plan_.schedule.rows_through(batch_->step()));
}

void Simulation::open_recorders(std::uint64_t first_row) {
  const Layout& layout = batch_->layout();
  indices_.resize(layout.members().size());
  std::iota(indices_.begin(), indices_.end(), 0);
  if (layout.shard().ranks().is_root()) {
    series_.emplace(plan_, condition_, replicates_of(layout.members()), first_row, writer_);
  }
  trajectories_.emplace(plan_, condition_, *batch_, first_row, writer_);
}

void Simulation::close_recorders() {
  if (series_) series_->close();
  trajectories_->close();
}

std::uint64_t Simulation::advance(std::uint64_t steps) {
  const Schedule& schedule = plan_.schedule;
  const std::uint64_t first = batch_->step(), last = first + steps;
  while (batch_->step() < last && live_ > 0) {
    const std::uint64_t now = batch_->step(), due = schedule.step_of(schedule.rows_through(now));
    const std::uint64_t next = model_.judge->stops() ? now + 1 : std::min(due, last);
    batch_->advance(next - now, next == due && trajectories_->wants_observations());
    if (next == due || model_.judge->stops()) review();
  }
  return batch_->step() - first;
}

// Records the step if it is due, and retires the replicates that end with it.
void Simulation::review() {
  const std::uint64_t step = batch_->step();
  const bool is_last = step == plan_.schedule.steps;
  const bool is_due = is_last || step % plan_.schedule.every == 0;
  const bool judging = is_last || (model_.judge->stops() && step > 0);
  Census& census = batch_->census();
  State& state = batch_->state();
  census.take(judging);
  std::vector<std::size_t> ending;
  for (std::size_t lane = 0; judging && lane < indices_.size(); ++lane) {
    if (state.is_live(lane) && (is_last || model_.judge->is_final(census.tally(lane)))) {
      ending.push_back(lane);
    }
  }
  if (!is_due && ending.empty()) return;
  census.measure();
  if (is_due) {
    for (std::size_t lane = 0; series_ && lane < indices_.size(); ++lane) {
      if (state.is_live(lane)) series_->update(indices_[lane], census, lane);
    }
    if (series_) series_->add_row();
    trajectories_->add_row(*batch_);
  }
  for (const std::size_t lane : ending) retire(lane);
  if (live_ == 0) return close_recorders();
  const std::size_t lanes_needed = live_ == 1 ? 2 : (live_ + 7) / 8 * 8;
  if (4 * lanes_needed <= 3 * batch_->layout().lanes()) repack();
}

void Simulation::retire(std::size_t lane) {
  Census& census = batch_->census();
  if (series_) {
    series_->update(indices_[lane], census, lane);
    series_->finish(indices_[lane], model_.judge->outcome(census.tally(lane)), batch_->step());
  }
  trajectories_->finish(*batch_, lane);
  batch_->state().retire(lane);
  --live_;
}

// Moves the survivors to a smaller batch, through the same state that checkpoints save.
void Simulation::repack() {
  std::vector<std::size_t> lanes, indices;
  std::vector<Member> members;
  for (std::size_t lane = 0; lane < indices_.size(); ++lane) {
    if (!batch_->state().is_live(lane)) continue;
    lanes.push_back(lane);
    indices.push_back(indices_[lane]);
    members.push_back(batch_->layout().member(lane));
  }
  auto packed = std::make_unique<Batch>(model_, std::move(members));
  for (std::size_t column = 0; column < model_.state_columns(); ++column) {
    for (std::size_t to = 0; to < lanes.size(); ++to) {
      packed->load(column, to, batch_->save(column, lanes[to]));
    }
  }
  packed->resume_at(batch_->step());
  batch_ = std::move(packed);
  indices_ = std::move(indices);
}

std::vector<Suspended> Simulation::suspend() {
  close_recorders();
  if (live_ < indices_.size()) repack();
  open_recorders(plan_.schedule.rows_through(batch_->step()));
  std::vector<Suspended> suspended;
  for (const Member& member : batch_->layout().members()) {
    suspended.push_back({condition_, member.replicate, batch_->step(), 0});
  }
  return suspended;
}

void Simulation::save(Writer& checkpoint, std::uint64_t offset) const {
  const std::uint64_t each = model_.state_columns() * batch_->layout().shard().network().agents();
  for_each_state_column(
      model_, batch_->layout(), [&](std::size_t lane) { return offset + lane * each; },
      [&](std::size_t lane, std::size_t column, const Shard::Courier& courier, Block values) {
        write_state_values(checkpoint, values.first, courier.collect(batch_->save(column, lane)));
      });
}

}  // namespace credence
