// One rank's part in a run: it takes tasks from the queue and steps them, a round at a time.
#pragma once

#include "study/simulation.hpp"
#include "study/task_queue.hpp"

namespace credence {

class Worker {
 public:
  Worker(Study& study, const Progress& progress, std::filesystem::path checkpoint, Writer& writer,
         const Ranks& ranks);

  /// Collective. Works a little, and then until `time_is_up` or its share runs out. Returns whether
  /// any rank has work left.
  bool work(const std::function<bool()>& time_is_up);
  /// The estimated seconds of work that remain, on all ranks together.
  double work_left() const { return queued_work_ + held_work_; }
  /// How long this rank may next go without asking `time_is_up`.
  double next_stint() const;

  /// Collective. Fills in the progress and the state, and writes the checkpoint.
  void save(Checkpoint& checkpoint);

 private:
  /// What each rank tells the others after a round.
  struct Report {
    std::uint64_t taken, busy;
    double held_work;
  };

  bool is_busy() const {
    return simulation_ || !task_.suspended.empty() || task_.unstarted.replicates.size() > 0;
  }
  bool is_split(std::uint64_t condition) const { return study_.strategy(condition).split; }
  /// Whether this rank answers for the task in hand. A split one is in every rank's hands.
  bool speaks_for_task() const { return !is_split(task_.unstarted.condition) || ranks_.is_root(); }
  double work_in(const Task& task) const;

  void work_together(const std::function<bool()>& time_is_up);
  void work_alone(const std::function<bool()>& time_is_up, std::uint64_t& taken);
  bool settle(const std::vector<Report>& reports);
  void take(Task task);
  void set_up();
  void do_stint();
  void carry_over(std::span<const Suspended> from, std::span<const Suspended> to,
                  Writer& out) const;

  Study& study_;
  std::filesystem::path checkpoint_;
  Writer& writer_;
  Ranks ranks_;
  NetworkRecorder networks_;
  TaskQueue queue_;
  Task task_{};  // what remains of it besides the simulation
  std::optional<Simulation> simulation_;
  std::vector<int> turns_;  // the ranks, in the order in which they take tasks
  double queued_work_ = 0, held_work_ = 0;
  double longest_stint_ = 0;   // seconds of stepping, in the last round
  double longest_set_up_ = 0;  // seconds to build a simulation, in this job
  double pace_ = 0;  // seconds a step in the last stint; 0 before the first of a condition
};

}  // namespace credence
