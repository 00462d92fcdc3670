#include "study/worker.hpp"

#include "study/handover.hpp"
#include "study/saved_state.hpp"
#include "study/saved_work.hpp"

namespace credence {
namespace {

// A worker looks at the clock after each *stride* of steps. Ranks wait for each other's last one at
// the end of a round, and so do signals.
constexpr double stride_seconds = 0.005;
// The last step of a stride takes an extra pass over the beliefs, so slow steps get longer strides.
constexpr double long_stride_seconds = 0.1, steps_of_long_stride = 16;

using Clock = std::chrono::steady_clock;

double since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

}  // namespace

Worker::Worker(const Study& study, ReplicateFactory& factory, const Progress& progress,
               std::filesystem::path checkpoint, Writer& writer)
    : study_(study),
      factory_(factory),
      checkpoint_(std::move(checkpoint)),
      writer_(writer),
      ranks_(study.ranks()),
      networks_(study.plan(), writer),
      queue_(study, progress, ranks_.size()),
      turns_(ranks_.size()) {
  std::iota(turns_.begin(), turns_.end(), 0);
  for (const Task& task : queue_.tasks()) queued_work_ += work_in(task);
}

double Worker::work_in(const Task& task) const {
  const std::uint64_t steps = std::max<std::uint64_t>(study_.plan().schedule.steps, 1);
  double left = 0;
  for (const ReplicateRange& range : task.unstarted)
    left += double(range.replicates.size()) * double(steps);
  for (const Suspended& one : task.suspended) left += double(steps - one.step);
  return left * study_.demand(task.first_condition).seconds_per_step;
}

bool Worker::work(const std::function<bool()>& time_is_up) {
  longest_stride_ = 0;
  Report mine{};
  const bool together =
      is_busy() ? is_split(task_) : !queue_.empty() && is_split(queue_.tasks()[0]);
  if (together) work_together(time_is_up);
  ranks_.agree([&] {
    if (!together) work_alone(time_is_up, mine.taken);
    writer_.check();
  });
  mine.busy = is_busy() ? 1 : 0;
  if (speaks_for_task()) {
    const double per_step = study_.demand(task_.first_condition).seconds_per_step;
    mine.held_work = work_in(task_) + (run_ ? run_->steps_left() * per_step : 0);
  }
  return settle(ranks_.all_gather(mine));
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
      if (queue_.empty() || !is_split(queue_.tasks()[0])) return;
      queued_work_ -= work_in(queue_.tasks()[0]);
      take(queue_.pop());
    }
    take_steps();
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
    take_steps();
  } while (!time_is_up());
}

void Worker::take(Task task) {
  if (study_.demand(task.first_condition).kind != study_.demand(task_.first_condition).kind)
    pace_ = 0;
  task_ = std::move(task);
}

void Worker::start() {
  const std::size_t batch = study_.strategy(task_.first_condition).batch;
  std::vector<Replicate> replicates = factory_.make(take_replicates(task_.unstarted, batch));
  for (const Replicate& one : replicates) {
    networks_.record(one);
    factory_.list_networks(one.condition, one.number, networks_, one.shard->ranks().is_root());
  }
  open_run(std::move(replicates), 0);
  run_->start();
}

void Worker::resume() {
  const std::vector<Suspended> suspended = std::exchange(task_.suspended, {});
  std::vector<ReplicateRange> ranges;
  for (const Suspended& one : suspended) {
    append(ranges, {one.condition, {one.replicate, one.replicate + 1}});
  }
  const std::uint64_t step = suspended[0].step;
  open_run(factory_.make(ranges, step), study_.plan().schedule.records_through(step));
  run_->batch().restart(step);
  read_state(run_->batch(), suspended, checkpoint_);
}

void Worker::open_run(std::vector<Replicate> replicates, std::uint64_t first_record) {
  const ResultPlan& plan = study_.plan();
  recorder_ = std::make_unique<Recorder>(plan, replicates, first_record, writer_, failures_);
  run_ = std::make_unique<Run>(std::move(replicates), plan.schedule, *recorder_);
}

void Worker::pass_event() {
  run_->shrink();  // failed replicates stay behind
  std::vector<Replicate> replicates = factory_.after_event(run_->batch().layout().replicates());
  recorder_->follow(replicates);
  auto next = std::make_unique<Run>(std::move(replicates), study_.plan().schedule, *recorder_);
  hand_over(run_->batch(), next->batch());
  run_ = std::move(next);
  pace_ = 0;
}

void Worker::set_up() {
  const Clock::time_point began = Clock::now();
  if (!run_) task_.suspended.empty() ? start() : resume();
  if (!run_->is_finished() && steps_to_event() == 0) pass_event();
  longest_set_up_ = std::max(longest_set_up_, since(began));
}

double Worker::longest_silence() const {
  const bool sets_up = run_ ? steps_to_event() == 0 : is_busy() || !queue_.empty();
  return longest_stride_ + (sets_up ? longest_set_up_ : 0);
}

void Worker::take_steps() {
  if (!run_ || steps_to_event() == 0) set_up();
  const Clock::time_point began = Clock::now();
  const double steps =
      pace_ == 0 ? 1
                 : std::max({1.0, stride_seconds / pace_,
                             std::min(steps_of_long_stride, long_stride_seconds / pace_)});
  const std::uint64_t taken = run_->advance(std::min(std::uint64_t(steps), steps_to_event()));
  const Ranks team = study_.team(task_.first_condition);
  if (taken > 0) pace_ = team.reduce(Ranks::Op::max, since(began) / double(taken));
  if (run_->is_finished()) {
    recorder_->flush();
    run_.reset();
    recorder_.reset();
  }
  longest_stride_ = std::max(longest_stride_, since(began));
}

std::vector<std::string> Worker::take_failures(std::size_t most) {
  std::string lines;
  failures_.resize(std::min(failures_.size(), most));
  for (const std::string& cause : failures_) lines += cause + '\0';
  failures_.clear();
  const std::vector<char> all = ranks_.concatenate(std::vector(lines.begin(), lines.end()));
  std::vector<std::string> causes;
  for (std::size_t at = 0; at < all.size() && causes.size() < most;
       at += causes.back().size() + 1) {
    causes.emplace_back(&all[at]);
  }
  return causes;
}

void Worker::save(Checkpoint& checkpoint) {
  ranks_.agree([&] {
    if (run_ && !is_split(task_)) run_->shrink();
  });
  if (recorder_) recorder_->flush();
  writer_.sync();
  checkpoint.result_checksum += ranks_.sum(writer_.take_checksum());
  const WorkInHand in_hand{run_ ? &run_->batch() : nullptr, task_.unstarted, speaks_for_task()};
  save_work(checkpoint, checkpoint_, ranks_, in_hand, queue_);
}

}  // namespace credence
