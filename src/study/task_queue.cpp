#include "study/task_queue.hpp"

namespace credence {
namespace {

// Long enough that neighbouring replicates are written together, and short enough to share evenly.
constexpr double task_seconds = 0.02;
constexpr double tasks_per_rank = 16;

double seconds_of(const Study& study, std::uint64_t condition, double replicates) {
  const double steps = double(study.plan().schedule.steps) + 10;  // and something to set up
  return replicates * steps * study.demand(condition).seconds_per_step;
}

void add_unstarted(const Study& study, const Stretch& stretch, double seconds,
                   std::deque<Task>& tasks) {
  const auto [condition, replicates] = stretch;
  const std::uint64_t batch = study.strategy(condition).batch;
  const double batches = std::max(1.0, seconds / seconds_of(study, condition, double(batch)));
  const std::uint64_t size = batch * std::uint64_t(batches);
  for (std::uint64_t first = replicates.first; first < replicates.last; first += size) {
    tasks.push_back({{condition, {first, std::min(first + size, replicates.last)}}, {}});
  }
}

void add_suspended(const Study& study, std::vector<Suspended> suspended, std::deque<Task>& tasks) {
  const auto key = [](const Suspended& one) { return std::pair(one.condition, one.step); };
  std::ranges::sort(suspended, {}, [&](auto& one) { return std::pair(key(one), one.replicate); });
  for (std::size_t i = 0; i < suspended.size(); ++i) {
    const Suspended& one = suspended[i];
    const bool joins = i > 0 && key(suspended[i - 1]) == key(one) &&
                       tasks.back().suspended.size() < study.strategy(one.condition).batch;
    if (!joins) tasks.push_back({{one.condition, {}}, {}});
    tasks.back().suspended.push_back(one);
  }
}

}  // namespace

TaskQueue::TaskQueue(const Study& study, const Progress& progress, int ranks) : ranks_(ranks) {
  double total = 0;
  for (const auto& [condition, replicates] : progress.unstarted) {
    total += seconds_of(study, condition, double(replicates.size()));
  }
  const double share = total / (tasks_per_rank * ranks);
  const double seconds = std::min(share, std::max(task_seconds, share / 1024));
  add_suspended(study, progress.suspended, tasks_);
  for (const Stretch& stretch : progress.unstarted) add_unstarted(study, stretch, seconds, tasks_);
  std::ranges::stable_sort(tasks_, std::greater{}, [&](const Task& task) {
    const std::uint64_t condition = task.unstarted.condition;
    const Strategy& strategy = study.strategy(condition);
    return std::tuple(strategy.split, !task.suspended.empty(),
                      seconds_of(study, condition, double(strategy.batch)));
  });
}

Task TaskQueue::pop() {
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

const Task* TaskQueue::dealt(int turn, std::uint64_t taken) const {
  const std::uint64_t index = taken * ranks_ + turn;
  return index < tasks_.size() ? &tasks_[index] : nullptr;
}

std::vector<Task> TaskQueue::remove(const std::vector<std::uint64_t>& taken_by_turn) {
  const std::size_t reach = std::min(tasks_.size(), std::ranges::max(taken_by_turn) * ranks_);
  std::vector<Task> taken, passed_over;
  for (std::size_t index = 0; index < reach; ++index) {
    (index / ranks_ < taken_by_turn[index % ranks_] ? taken : passed_over).push_back(pop());
  }
  tasks_.insert(tasks_.begin(), passed_over.begin(), passed_over.end());
  return taken;
}

void TaskQueue::list(Progress& progress) const {
  for (const auto& [stretch, suspended] : tasks_) {
    progress.suspended.insert(progress.suspended.end(), suspended.begin(), suspended.end());
    if (!suspended.empty()) continue;
    Stretch* last = progress.unstarted.empty() ? nullptr : &progress.unstarted.back();
    if (last && last->condition == stretch.condition &&
        last->replicates.last == stretch.replicates.first) {
      last->replicates.last = stretch.replicates.last;
    } else {
      progress.unstarted.push_back(stretch);
    }
  }
}

void TaskQueue::relocate(std::span<const Suspended> moved) {
  auto next = moved.begin();
  for (Task& task : tasks_) {
    for (Suspended& one : task.suspended) one = *next++;
  }
}

}  // namespace credence
