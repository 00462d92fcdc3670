// A bandit: each agent flips the coin that it chose, or takes a known payoff that teaches nothing.
#pragma once

#include <credence/world.hpp>

#include "model/promises.hpp"
#include "model/worlds/counts.hpp"

namespace credence {

class Bandit final : public World, public Nature, public FlipsCoins {
 public:
  explicit Bandit(Assembly& setup);

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override;

  const CountSampler& sampler() const { return sampler_; }

 private:
  Field choices_;
  CountSampler sampler_;
};

/// Makes a world with these `payoffs` a bandit, and reads its known option.
void give_arms(Assembly& setup, World& world, std::vector<double> payoffs, const Range& range);
/// Gives each arm the evidence of the agents who chose it.
void share_out(const Agents& agents, const double* chosen, Evidence seen,
               std::span<Evidence> by_arm);

}  // namespace credence
