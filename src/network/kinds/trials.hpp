// Tosses a coin for each of many agents, at one draw for each success.
//
// Think of the agents as laid along a line, each as long as its coin's hazard, -log(1 - chance).
// The distance from one success to the next is then exponential, whatever the coins.
#pragma once

#include <credence/math.hpp>
#include <credence/vectorize.hpp>

#include "network/network.hpp"
#include "random/long_stream.hpp"

namespace credence {

struct Chance {
  explicit Chance(double probability) : hazard(-math::log1p(-probability)), inverse(1 / hazard) {}

  double hazard;
  double inverse;
};

class Trials {
 public:
  explicit Trials(const LongStream& stream) : stream_(stream), distance_(next_distance()) {}

  /// Calls `visit(agent)`, in ascending order, for those of `agents` whose toss succeeds.
  template <class Visit>
  void for_each_success(Interval agents, const Chance& chance, Visit visit) {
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

  /// The successes among `count` tosses of one coin, fewer than 2^24. With no
  /// branch for each, it is several times quicker than the above on many short rows.
  static std::vector<std::int32_t> successes(LongStream stream, std::int32_t count,
                                             const Chance& chance) {
    std::vector<std::int32_t> found;
    if (chance.hazard == 0) return found;
    found.reserve(std::size_t(count * math::min(chance.hazard, 1)) + 2 * LongStream::batch_size);
    for (std::int32_t last = -1; last < count;) {
      std::array<std::int32_t, LongStream::batch_size> gaps;
      vectorize(gaps.size(), [&gaps, &bits = stream.next_batch(), count, chance](std::size_t i) {
        gaps[i] = 1 + std::int32_t(math::min(distance_of(bits[i]) * chance.inverse, count));
      });
      found.resize(found.size() + gaps.size());
      const auto batch = std::span(found).last(gaps.size());
      for (std::size_t i = 0; i < gaps.size(); ++i) batch[i] = last += gaps[in_order(i)];
    }
    while (!found.empty() && found.back() >= count) found.pop_back();
    return found;
  }

 private:
  static double distance_of(std::uint64_t bits) { return -math::log_of_normal(uniform_of(bits)); }
  // Each eight of the stream's numbers are taken from the last to the first.
  static std::size_t in_order(std::size_t i) { return i ^ 7; }

  double next_distance() {
    if (used_ == batch_.size()) refill();
    return batch_[in_order(used_++)];
  }

  [[gnu::noinline]] void refill() {
    vectorize(batch_.size(), [this, &bits = stream_.next_batch()](std::size_t i) {
      batch_[i] = distance_of(bits[i]);
    });
    used_ = 0;
  }

  LongStream stream_;
  std::array<double, LongStream::batch_size> batch_;
  std::size_t used_ = LongStream::batch_size;
  double distance_;  // to the next success
};

}  // namespace credence
