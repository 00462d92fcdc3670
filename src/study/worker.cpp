#include "study/worker.hpp"

namespace credence {
namespace {

// Ranks wait for each other's last stint at the end of a round, and so do signals.
constexpr double stint_seconds = 0.005;
// The last step of a stint takes an extra pass over the beliefs, so slow steps get longer stints.
constexpr double long_stint_seconds = 0.1, steps_of_long_stint = 16;

using Clock = std::chrono::steady_clock;

double since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

}  // namespace

Worker::Worker(Study& study, const Progress& progress, std::filesystem::path checkpoint,
               Writer& writer, const Ranks& ranks)
    : study_(study),
      checkpoint_(std::move(checkpoint)),
      writer_(writer),
      ranks_(ranks),
      networks_(study.plan(), writer),
      queue_(study, progress, ranks.size()),
      turns_(ranks.size()) {
  std::iota(turns_.begin(), turns_.end(), 0);
  for (const Task& task : queue_.tasks()) queued_work_ += work_in(task);
}

double Worker::work_in(const Task& task) const {
  const std::uint64_t steps = std::max<std::uint64_t>(study_.plan().schedule.steps, 1);
  double left = double(task.unstarted.replicates.size()) * double(steps);
  for (const Suspended& one : task.suspended) left += double(steps - one.step);
  return left * study_.demand(task.unstarted.condition).seconds_per_step;
}

bool Worker::work(const std::function<bool()>& time_is_up) {
  longest_stint_ = 0;
  Report mine{};
  const bool together = is_busy()
                            ? is_split(task_.unstarted.condition)
                            : !queue_.empty() && is_split(queue_.tasks()[0].unstarted.condition);
  if (together) work_together(time_is_up);
  ranks_.agree([&] {
    if (!together) work_alone(time_is_up, mine.taken);
    writer_.check();
  });
  mine.busy = is_busy() ? 1 : 0;
  if (speaks_for_task()) {
    const double per_step = study_.demand(task_.unstarted.condition).seconds_per_step;
    mine.held_work = work_in(task_) + (simulation_ ? simulation_->steps_left() * per_step : 0);
  }
  return settle(ranks_.gather(mine));
}

// Updates the queue and the turns from every rank's report. Idle ranks get the first turns, so that
// no task waits behind a long one.
bool Worker::settle(const std::vector<Report>& reports) {
  std::vector<std::uint64_t> taken;
  for (const int rank : turns_) taken.push_back(reports[rank].taken);
  for (const Task& task : queue_.remove(taken)) queued_work_ -= work_in(task);
  std::stable_partition(turns_.begin(), turns_.end(),
                        [&](int rank) { return reports[rank].busy == 0; });
  held_work_ = 0;
  for (const Report& report : reports) held_work_ += report.held_work;
  return !queue_.empty() || reports[turns_.back()].busy != 0;
}

void Worker::work_together(const std::function<bool()>& time_is_up) {
  do {
    if (!is_busy()) {
      if (queue_.empty() || !is_split(queue_.tasks()[0].unstarted.condition)) return;
      queued_work_ -= work_in(queue_.tasks()[0]);
      take(queue_.pop());
    }
    do_stint();
  } while (!ranks_.any(time_is_up()));
}

void Worker::work_alone(const std::function<bool()>& time_is_up, std::uint64_t& taken) {
  const auto turn = int(std::ranges::find(turns_, ranks_.rank()) - turns_.begin());
  do {
    if (!is_busy()) {
      const Task* task = queue_.dealt(turn, taken);
      if (task == nullptr) return;
      ++taken;
      take(*task);
    }
    do_stint();
  } while (!time_is_up());
}

void Worker::take(Task task) {
  if (task.unstarted.condition != task_.unstarted.condition) pace_ = 0;
  task_ = std::move(task);
}

void Worker::set_up() {
  const Clock::time_point began = Clock::now();
  auto& [condition, replicates] = task_.unstarted;
  if (task_.suspended.empty()) {
    const std::uint64_t first = replicates.first;
    replicates.first = std::min(replicates.last, first + study_.strategy(condition).batch);
    simulation_.emplace(study_, Stretch{condition, {first, replicates.first}}, writer_, networks_);
  } else {
    simulation_.emplace(study_, task_.suspended, h5::File::read(checkpoint_), writer_);
    task_.suspended.clear();
  }
  longest_set_up_ = std::max(longest_set_up_, since(began));
}

double Worker::next_stint() const {
  const bool sets_up = !simulation_ && (is_busy() || !queue_.empty());
  return longest_stint_ + (sets_up ? longest_set_up_ : 0);
}

void Worker::do_stint() {
  if (!simulation_) set_up();
  const Clock::time_point began = Clock::now();
  const double steps = pace_ == 0
                           ? 1
                           : std::max({1.0, stint_seconds / pace_,
                                       std::min(steps_of_long_stint, long_stint_seconds / pace_)});
  const std::uint64_t run = simulation_->advance(std::uint64_t(steps));
  const Ranks team = study_.team(task_.unstarted.condition);
  if (run > 0) pace_ = team.reduce(Ranks::Op::max, since(began) / double(run));
  if (simulation_->is_finished()) simulation_.reset();
  longest_stint_ = std::max(longest_stint_, since(began));
}

void Worker::save(Checkpoint& checkpoint) {
  std::vector<Suspended> held;
  if (simulation_) held = simulation_->suspend();
  writer_.sync();
  checkpoint.result_checksum += ranks_.sum(writer_.take_checksum());
  std::vector<Stretch> unstarted;
  if (!speaks_for_task()) held.clear();
  if (speaks_for_task() && task_.unstarted.replicates.size() > 0) unstarted = {task_.unstarted};
  Progress& progress = checkpoint.progress;
  progress = {ranks_.concatenate(unstarted), ranks_.concatenate(held)};
  const std::size_t below = ranks_.sum_below(held.size()), mine = speaks_for_task() ? below : 0;
  const std::size_t live = progress.suspended.size();
  queue_.list(progress);
  // Replicates that an earlier job suspended, and that still wait, move to the new file.
  const std::vector<Suspended> waiting(progress.suspended.begin() + std::ptrdiff_t(live),
                                       progress.suspended.end());
  checkpoint.state_values = 0;
  for (Suspended& one : progress.suspended) {
    one.offset = checkpoint.state_values;
    checkpoint.state_values += study_.demand(one.condition).state_values;
  }
  const auto moved = std::span(progress.suspended).subspan(live);
  checkpoint.write(checkpoint_, ranks_, [&](Writer& out) {
    if (simulation_) simulation_->save(out, progress.suspended[mine].offset);
    ranks_.agree([&] { carry_over(waiting, moved, out); });
  });
  queue_.relocate(moved);
}

void Worker::carry_over(std::span<const Suspended> from, std::span<const Suspended> to,
                        Writer& out) const {
  if (from.empty()) return;
  const h5::File old = h5::File::read(checkpoint_);
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Block share = Block::share(study_.demand(from[i].condition).state_values, ranks_);
    const Block values{from[i].offset + share.first, from[i].offset + share.last};
    write_state_values(out, to[i].offset + share.first, read_state_values(old, values));
  }
}

}  // namespace credence
