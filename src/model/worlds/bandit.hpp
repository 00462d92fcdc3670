// A bandit: each agent flips the coin that it chose, or takes a known payoff that teaches nothing.
#pragma once

#include <credence/world.hpp>

#include "model/promises.hpp"
#include "model/worlds/counts.hpp"

namespace credence {

class Bandit final : public World, public FlipsCoins {
 public:
  explicit Bandit(Assembly& setup);

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override;

  const CountSampler& sampler() const { return sampler_; }

 private:
  Field choices_;
  CountSampler sampler_;
};

}  // namespace credence
