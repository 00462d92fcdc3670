// Some replicates from their first step to their last: the batch is stepped, tells a sink what
// happens, and shrinks as its replicates end.
//
// On a split network every member function is collective.
#pragma once

#include "core/schedule.hpp"
#include "engine/batch.hpp"

namespace credence {

/// Where the results of a run go. In each call the batch's census is up to date.
class Sink {
 public:
  /// The fields that its variables read.
  virtual std::vector<Field> recorded_fields() const = 0;
  /// At a recorded step, for the lanes that have come that far.
  virtual void record(Batch& batch, std::span<const std::size_t> lanes) = 0;
  /// The lanes hold the states in which their replicates ended, at these steps.
  virtual void finish(Batch& batch, std::span<const std::size_t> lanes,
                      std::span<const std::uint32_t> last_steps) = 0;
  /// Before `finish`, for those that only the last step ends.
  virtual void reach_limit(Batch& /*batch*/, std::span<const std::size_t> /*lanes*/) {}
  virtual void fail(const Replicate& replicate, const Failure& failure) = 0;

 protected:
  ~Sink() = default;
};

class Run {
 public:
  /// Follow it with `start`, or by restarting and loading the batch.
  Run(std::vector<Replicate> replicates, const Schedule& schedule, Sink& sink);

  void start();
  Batch& batch() { return *batch_; }
  bool is_finished() const { return live_ == 0; }
  /// Steps still to go, summed over the replicates, if none stops early.
  double steps_left() const { return double(live_) * double(schedule_.steps - batch_->step()); }

  /// Takes `steps` steps, or fewer if it finishes. Returns how many.
  std::uint64_t advance(std::uint64_t steps);
  /// Tells the sink of all replicates that have ended, and leaves only the others in the batch.
  void shrink();

 private:
  /// A census costs as much as several steps, so a replicate that stops waits for the next one.
  struct Stopped {
    std::size_t lane;
    std::uint32_t step;
    std::vector<double> state;
  };

  std::vector<std::size_t> live_lanes() const;
  bool is_worth_shrinking() const;
  void set_aside(Ending ending);
  void drop_failures();
  void review(bool is_recorded);
  void finish(std::span<const Stopped> stopped);

  Schedule schedule_;
  Sink& sink_;
  std::unique_ptr<Batch> batch_;
  std::size_t live_;
  std::vector<Stopped> stopped_;
};

}  // namespace credence
