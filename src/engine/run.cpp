#include "engine/run.hpp"

#include <algorithm>

namespace credence {

Run::Run(std::vector<Replicate> replicates, const Schedule& schedule, Sink& sink)
    : schedule_(schedule), sink_(sink), live_(replicates.size()) {
  batch_ = std::make_unique<Batch>(std::move(replicates), sink.recorded_fields());
}

void Run::start() {
  batch_->start();
  drop_failures();
  review(true);
}

std::uint64_t Run::advance(std::uint64_t steps) {
  const std::uint64_t first = batch_->step(), last = first + steps;
  while (batch_->step() < last && live_ > 0) {
    const Model& model = batch_->layout().model();
    const std::uint64_t recorded = schedule_.next_recorded(batch_->step());
    const std::uint64_t goal = std::min(recorded, last);
    std::vector<Ending> endings;
    if (model.stop->is_tested()) {
      endings = batch_->advance_to_stops(goal, goal == recorded);
    } else {
      batch_->advance(goal - batch_->step(), goal == recorded);
    }
    drop_failures();
    for (const Ending& ending : endings) {
      if (batch_->state().watched()[ending.lane] > 0) set_aside(ending);
    }
    const bool is_recorded = batch_->step() == recorded;
    // A measure may need more of the last step than is saved.
    const bool cannot_wait = !stopped_.empty() && (live_ == 0 || !model.registry.measures.empty());
    if (is_recorded || cannot_wait) review(is_recorded);
    if (is_worth_shrinking() && (is_recorded || batch_->steps_every_lane())) shrink();
  }
  return batch_->step() - first;
}

std::vector<std::size_t> Run::live_lanes() const {
  std::vector<std::size_t> lanes;
  for (std::size_t lane = 0; lane < batch_->layout().replicates().size(); ++lane) {
    if (batch_->state().watched()[lane] > 0) lanes.push_back(lane);
  }
  return lanes;
}

bool Run::is_worth_shrinking() const {
  const std::size_t lanes_needed = live_ == 1 ? 2 : (live_ + 7) / 8 * 8;
  return live_ > 0 && 4 * lanes_needed <= 3 * batch_->layout().lanes();
}

void Run::set_aside(Ending ending) {
  // The last to stop is reviewed before another step can change it.
  const bool waits = --live_ > 0 && batch_->step() < schedule_.steps;
  stopped_.push_back(
      {ending.lane, ending.step, waits ? batch_->save(ending.lane) : std::vector<double>()});
  batch_->state().watch(ending.lane, false);
}

void Run::drop_failures() {
  for (auto& [lane, failure] : batch_->state().take_failures()) {
    const auto stopped = std::ranges::find(stopped_, lane, &Stopped::lane);
    if (stopped == stopped_.end()) {
      --live_;
    } else {
      failure.step = stopped->step;
      stopped_.erase(stopped);
    }
    batch_->state().watch(lane, false);
    sink_.fail(batch_->layout().replicate(lane), failure);
  }
}

void Run::review(bool is_recorded) {
  const std::uint32_t now = batch_->step();
  State& state = batch_->state();
  const std::vector<std::size_t> running = live_lanes();
  if (now == schedule_.steps) {
    sink_.reach_limit(*batch_, running);
    for (const std::size_t lane : running) set_aside({lane, now});
  }
  // Where a census falls must not decide when a failure shows, so only recorded steps look for any.
  for (const std::size_t lane : running) state.watch(lane, is_recorded);
  for (const Stopped& one : stopped_) {
    if (!one.state.empty()) batch_->load(one.lane, one.state);
    state.watch(one.lane, true);
  }
  batch_->census().take();
  for (const std::size_t lane : running) state.watch(lane, true);
  drop_failures();
  const auto ending_now = std::ranges::find(stopped_, now, &Stopped::step);
  finish({stopped_.begin(), ending_now});
  if (is_recorded) sink_.record(*batch_, live_lanes());
  finish({ending_now, stopped_.end()});
  stopped_.clear();
  drop_failures();  // recording may have met an exception
}

void Run::finish(std::span<const Stopped> stopped) {
  std::vector<std::size_t> lanes;
  std::vector<std::uint32_t> last_steps;
  for (const Stopped& one : stopped) {
    lanes.push_back(one.lane);
    last_steps.push_back(one.step);
    batch_->state().watch(one.lane, false);
  }
  batch_->census().conclude(lanes);
  sink_.finish(*batch_, lanes, last_steps);
}

// The survivors move to a smaller batch, through the same fields that checkpoints save.
void Run::shrink() {
  if (!stopped_.empty()) review(false);
  if (live_ == 0 || live_ == batch_->layout().replicates().size()) return;
  const std::vector<std::size_t> lanes = live_lanes();
  std::vector<Replicate> survivors;
  survivors.reserve(lanes.size());
  for (const std::size_t lane : lanes) survivors.push_back(batch_->layout().replicate(lane));
  auto smaller = std::make_unique<Batch>(std::move(survivors), sink_.recorded_fields());
  smaller->restart(batch_->step());
  for (std::size_t to = 0; to < lanes.size(); ++to) smaller->load(to, batch_->save(lanes[to]));
  batch_ = std::move(smaller);
}

}  // namespace credence
