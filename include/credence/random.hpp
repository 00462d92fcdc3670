// Random numbers that depend on what they are for, and not on who draws them or when.
//
// The generator is Philox4x32-10. Its key comes from (seed, purpose, index), and its counter is
// (agent, replicate, step, block). Changing any of that, or a sampler, changes users' results.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace credence {

/// Every use of chance. The numbers are part of the results: add at the end.
enum class Purpose : std::uint32_t {
  observation = 0,         // the bits of an experiment that eight steps share a block for
  observation_detail = 1,  // further bits, where those do not settle it
  agent_value = 2,         // index: from the key's name
  grid_prior = 3,          // index: the arm
  tie = 4,
  exploration = 5,
  thompson = 6,  // index: the arm
  group = 7,     // index: from the group's name
  recorded_agents = 8,
  network = 9,
  shuffle = 10,
  measure = 11,
  inference = 12,
  extension = 13,  // users' own rules and worlds
  truth = 14,
  link_failure = 15,
  meeting = 16,
  rewiring = 17,
};

/// Names a family of independent streams.
struct RandomKey {
  RandomKey(std::uint64_t seed, Purpose purpose, std::uint32_t index = 0);
  /// With `name` hashed into the key, for purposes whose uses have names.
  RandomKey(std::uint64_t seed, Purpose purpose, std::string_view name, std::uint32_t index = 0);

  std::array<std::uint32_t, 2> words;
};

/// The draws of one agent at one step. Cheap to make, and good for 2^33 draws.
class Stream {
 public:
  Stream(const RandomKey& key, std::uint32_t replicate, std::uint32_t agent, std::uint32_t step = 0)
      : key_(key), counter_{agent, replicate, step, 0} {}

  std::uint64_t bits() {
    if (used_ == block_.size()) refill();
    return block_[used_++];
  }

  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }
  /// Each of 0, 1, ..., count - 1 with the same chance.
  std::uint64_t below(std::uint64_t count);
  double exponential();
  /// With mean 0 and standard deviation 1.
  double normal();
  /// With rate 1. Never exactly 0.
  double gamma(double shape);
  /// Never exactly 0 or 1.
  double beta(double a, double b);
  double binomial(double trials, double chance);
  double poisson(double mean);

 private:
  void refill();
  double log_gamma_draw(double shape);

  RandomKey key_;
  std::array<std::uint32_t, 4> counter_;
  std::array<std::uint64_t, 2> block_{};
  std::size_t used_ = 2;
};

}  // namespace credence
