// Tosses a coin for each of many agents, at one draw for each success.
//
// Think of the agents as laid along a line, each as long as its coin's hazard, -log(1 - chance).
// The distance from one success to the next is then exponential, whatever the coins.
#pragma once

#include <credence/math.hpp>
#include <credence/random.hpp>

#include "network/network.hpp"

namespace credence {

struct Chance {
  explicit Chance(double probability) : hazard(-math::log1p(-probability)), inverse(1 / hazard) {}

  double hazard;
  double inverse;
};

class Trials {
 public:
  explicit Trials(const Stream& stream) : stream_(stream), distance_(next_distance()) {}

  /// Calls `visit(agent)`, in ascending order, for those of `agents` whose toss succeeds.
  template <class Visit>
  void for_each_success(Block agents, const Chance& chance, Visit visit) {
    if (chance.hazard == 0) return;
    for (Agent next = agents.first; next < agents.last; ++next) {
      const double failures = distance_ * chance.inverse, left = Agent(agents.last - next);
      if (failures >= left) {
        distance_ -= left * chance.hazard;
        return;
      }
      next += static_cast<Agent>(failures);
      visit(next);
      distance_ = next_distance();
    }
  }

 private:
  // In batches, so that the logarithms overlap each other and no branch waits for one.
  double next_distance() {
    if (unused_ == 0) {
      for (double& value : batch_) value = stream_.uniform();
      for (double& value : batch_) value = -math::log_of_normal(value);
      unused_ = batch_.size();
    }
    return batch_[--unused_];
  }

  Stream stream_;
  std::array<double, 8> batch_{};
  std::size_t unused_ = 0;
  double distance_;  // to the next success
};

}  // namespace credence
