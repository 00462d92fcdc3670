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

// The same for the conditions that can share a batch.
std::uint64_t kind_of(const Study& study, std::uint64_t condition) {
  return study.strategy(condition).batch > 1 ? study.demand(condition).kind
                                             : study.plan().conditions.size() + condition;
}

void add_unstarted(const Study& study, std::vector<ReplicateRange> ranges, double seconds,
                   std::deque<Task>& tasks) {
  std::ranges::sort(ranges, {}, [&](const ReplicateRange& range) {
    return std::tuple(kind_of(study, range.condition), range.condition, range.replicates.first);
  });
  std::uint64_t kind = UINT64_MAX, room = 0;  // of the last task
  for (auto [condition, replicates] : ranges) {
    if (kind != kind_of(study, condition)) room = 0;
    kind = kind_of(study, condition);
    while (replicates.size() > 0) {
      if (room == 0) {
        const std::uint64_t batch = study.strategy(condition).batch;
        room = batch *
               std::uint64_t(std::max(1.0, seconds / seconds_of(study, condition, double(batch))));
        tasks.push_back({condition});
      }
      const Interval taken{replicates.first, std::min(replicates.first + room, replicates.last)};
      tasks.back().unstarted.push_back({condition, taken});
      room -= taken.size();
      replicates.first = taken.last;
    }
  }
}

void add_suspended(const Study& study, std::vector<Suspended> suspended, std::deque<Task>& tasks) {
  const auto key = [&](const Suspended& one) {
    return std::pair(kind_of(study, one.condition), one.step);
  };
  std::ranges::sort(suspended, {},
                    [&](auto& one) { return std::tuple(key(one), one.condition, one.replicate); });
  for (std::size_t i = 0; i < suspended.size(); ++i) {
    const Suspended& one = suspended[i];
    const bool joins =
        i > 0 && key(suspended[i - 1]) == key(one) &&
        tasks.back().suspended.size() < study.strategy(tasks.back().first_condition).batch;
    if (!joins) tasks.push_back({one.condition});
    tasks.back().suspended.push_back(one);
  }
}

}  // namespace

std::vector<ReplicateRange> take_replicates(std::vector<ReplicateRange>& ranges,
                                            std::uint64_t count) {
  std::vector<ReplicateRange> taken;
  for (auto& [condition, replicates] : ranges) {
    const Interval some{replicates.first, std::min(replicates.first + count, replicates.last)};
    if (some.size() == 0) break;
    taken.push_back({condition, some});
    replicates.first = some.last;
    count -= some.size();
  }
  std::erase_if(ranges, [](const ReplicateRange& range) { return range.replicates.size() == 0; });
  return taken;
}

TaskQueue::TaskQueue(const Study& study, const Progress& progress, int ranks) : ranks_(ranks) {
  double total = 0;
  for (const auto& [condition, replicates] : progress.unstarted) {
    total += seconds_of(study, condition, double(replicates.size()));
  }
  const double share = total / (tasks_per_rank * ranks);
  const double seconds = std::min(share, std::max(task_seconds, share / 1024));
  add_suspended(study, progress.suspended, tasks_);
  add_unstarted(study, progress.unstarted, seconds, tasks_);
  std::ranges::stable_sort(tasks_, std::greater{}, [&](const Task& task) {
    const std::uint64_t condition = task.first_condition;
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
  for (const Task& task : tasks_) {
    progress.suspended.insert(progress.suspended.end(), task.suspended.begin(),
                              task.suspended.end());
    for (const ReplicateRange& range : task.unstarted) append(progress.unstarted, range);
  }
}

void TaskQueue::relocate(std::span<const Suspended> moved) {
  auto next = moved.begin();
  for (Task& task : tasks_) {
    for (Suspended& one : task.suspended) one = *next++;
  }
}

}  // namespace credence
