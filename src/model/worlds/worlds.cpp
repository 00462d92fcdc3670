#include "model/worlds/worlds.hpp"

#include "model/promises.hpp"
#include "model/storage.hpp"
#include "model/worlds/counts.hpp"

namespace credence {
namespace {

constexpr double largest_mean_count = 1e15;  // counts stay whole numbers below 2^53

/// The truth is one number, though a group may be shown another.
struct ShownTruth {
  double value;
  AgentValue shown;

  ShownTruth(Assembly& setup, const std::string& key, const Range& range)
      : value(setup.settings.get(key).number(range)), shown(setup.lane_value(key, range)) {
    if (shown.low != value || shown.high != value) setup.deception = key;
  }
};

class Counts : public World, public Passive {
 public:
  Counts(Assembly& setup, Likelihood::Kind kind, const ShownTruth& chance, const AgentValue& amount)
      : sampler_(setup, kind == Likelihood::Kind::poisson, amount, {chance.shown}) {
    likelihood = {kind};
    truth = chance.value;
    size = sampler_.size();
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    by_arm[0] = {sampler_.draw(agents), agents[size]};
  }

 private:
  CountSampler sampler_;
};

class Coin final : public Counts, public FlipsCoins {
 public:
  using Counts::Counts;
};

class Measurements final : public World, public Passive {
 public:
  explicit Measurements(Assembly& setup) {
    const ShownTruth mean(setup, "world.mean", {-1e100, 1e100});
    likelihood = {Likelihood::Kind::normal, setup.settings.get("world.sd").number({1e-50, 1e50})};
    truth = mean.value;
    mean_ = setup.parameter(mean.shown);
    const AgentValue samples = setup.lane_value("world.samples", Range::counts(0, 1e15), 1);
    size = setup.parameter(samples);
    const auto sd_of_sum = [samples, sd = likelihood.sd](const AgentId& agent) {
      return sd * std::sqrt(samples.of(agent));
    };
    sd_of_sum_ = setup.parameter({sd_of_sum, 0, infinity, samples.distinct});
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    double* sums = agents.scratch()[0];
    normal_draws(Storage::of(agents).shared_block(agents, 2), agents.step() % 2, agents.size(),
                 sums);
    agents.each([sums, samples = agents[size], mean = agents[mean_], sd = agents[sd_of_sum_]](
                    std::size_t i) { sums[i] = samples[i] * mean[i] + sd[i] * sums[i]; });
    by_arm[0] = {sums, agents[size]};
  }

 private:
  Parameter mean_, sd_of_sum_;
};

}  // namespace

AgentValue read_flips(Assembly& setup) {
  return setup.lane_value("world.flips", Range::counts(0, CountTables::largest_count), 10);
}

std::unique_ptr<World> make_coin(Assembly& setup) {
  const AgentValue flips = read_flips(setup);
  const ShownTruth bias(setup, "world.bias", Range::probability());
  return std::make_unique<Coin>(setup, Likelihood::Kind::coin, bias, flips);
}

std::unique_ptr<World> make_poisson(Assembly& setup) {
  const AgentValue exposure = setup.lane_value("world.exposure", Range::non_negative(), 1);
  const ShownTruth rate(setup, "world.rate", Range::non_negative());
  if (rate.shown.high * exposure.high > largest_mean_count) {
    setup.settings.get("world.rate").fail("times world.exposure must not exceed 1e15");
  }
  return std::make_unique<Counts>(setup, Likelihood::Kind::poisson, rate, exposure);
}

std::unique_ptr<World> make_normal(Assembly& setup) {
  return std::make_unique<Measurements>(setup);
}

}  // namespace credence
