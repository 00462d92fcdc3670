// One rank's part in a run: it takes tasks from the queue and steps them, a round at a time.
#pragma once

#include "study/network_record.hpp"
#include "study/recorder.hpp"
#include "study/replicate_factory.hpp"
#include "study/task_queue.hpp"

namespace credence {

class Worker {
 public:
  Worker(const Study& study, ReplicateFactory& factory, const Progress& progress,
         std::filesystem::path checkpoint, Writer& writer);

  /// Collective. Works a little, and then until `time_is_up` or its share runs out. Returns whether
  /// any rank has work left.
  bool work(const std::function<bool()>& time_is_up);
  /// The estimated seconds of work that remain, on all ranks together.
  double work_left() const { return queued_work_ + held_work_; }
  /// How long this rank may next go without asking `time_is_up`.
  double longest_silence() const;
  /// Collective. The causes of up to so many of the failures since the last call, on any rank.
  std::vector<std::string> take_failures(std::size_t most);

  /// Collective. Brings the result up to date, and saves the work that is left.
  void save(Checkpoint& checkpoint);

 private:
  /// What each rank tells the others after a round.
  struct Report {
    std::uint64_t taken, busy;
    double held_work;
  };

  bool is_busy() const { return run_ || !task_.is_empty(); }
  bool is_split(const Task& task) const { return study_.strategy(task.first_condition).split; }
  /// Whether this rank answers for the task in hand. A split one is in every rank's hands.
  bool speaks_for_task() const { return !is_split(task_) || ranks_.is_root(); }
  double work_in(const Task& task) const;
  std::uint64_t steps_to_event() const { return factory_.steps_to_event(run_->batch().step()); }

  void work_together(const std::function<bool()>& time_is_up);
  void work_alone(const std::function<bool()>& time_is_up, std::uint64_t& taken);
  bool settle(const std::vector<Report>& reports);
  void take(Task task);
  void set_up();
  void start();
  void resume();
  void open_run(std::vector<Replicate> replicates, std::uint64_t first_record);
  void pass_event();
  void take_steps();

  const Study& study_;
  ReplicateFactory& factory_;
  std::filesystem::path checkpoint_;
  Writer& writer_;
  Ranks ranks_;
  NetworkRecorder networks_;
  TaskQueue queue_;
  Task task_;  // what remains of it besides the run
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<Run> run_;
  std::vector<std::string> failures_;
  std::vector<int> turns_;  // the ranks, in the order in which they take tasks
  double queued_work_ = 0, held_work_ = 0;
  double longest_stride_ = 0;  // in seconds, in the last round
  double longest_set_up_ = 0;  // seconds to build a run, in this job
  double pace_ = 0;  // seconds a step in the last stride; 0 before the first of a condition
};

}  // namespace credence
