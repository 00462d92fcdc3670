// The work that no rank has begun. Every rank keeps the same queue, so it is dealt without a
// dispatcher: in each round the ranks take tasks in turn, and afterwards say how many they took.
#pragma once

#include <deque>

#include "store/checkpoint.hpp"
#include "study/study.hpp"

namespace credence {

/// Either some batches that have not started, or one that was suspended. All are of one kind.
struct Task {
  std::uint64_t first_condition = 0;  // whose strategy they follow
  std::vector<ReplicateRange> unstarted = {};
  std::vector<Suspended> suspended = {};

  bool is_empty() const { return unstarted.empty() && suspended.empty(); }
};

/// Removes up to `count` replicates from the front of some ranges.
std::vector<ReplicateRange> take_replicates(std::vector<ReplicateRange>& ranges,
                                            std::uint64_t count);

class TaskQueue {
 public:
  /// Split conditions come first, and then the costliest, so that the last tasks are short.
  TaskQueue(const Study& study, const Progress& progress, int ranks);

  bool empty() const { return tasks_.empty(); }
  const std::deque<Task>& tasks() const { return tasks_; }

  /// Removes the first task, which all ranks run together.
  Task pop();
  /// The task that falls to the rank whose turn is `turn`, once it has `taken` others this round.
  const Task* dealt(int turn, std::uint64_t taken) const;
  /// Removes and returns what the ranks took, given by their turns.
  std::vector<Task> remove(const std::vector<std::uint64_t>& taken_by_turn);

  /// Appends the tasks to `progress`.
  void list(Progress& progress) const;
  /// Takes new offsets for the suspended replicates, in the order that `list` gave them.
  void relocate(std::span<const Suspended> moved);

 private:
  int ranks_;
  std::deque<Task> tasks_;
};

}  // namespace credence
