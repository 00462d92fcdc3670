#include "model/worlds/worlds.hpp"

#include "model/short_cuts.hpp"
#include "model/worlds/counts.hpp"
#include "random/blocks.hpp"

namespace credence {
namespace {

constexpr double largest_mean_count = 1e15;  // counts stay whole numbers below 2^53

/// The truth is one number, though a group may be shown another.
struct Truth {
  double value;
  AgentValue shown;

  Truth(Setup& setup, const std::string& key, const Range& range)
      : value(setup.settings.get(key).number(range)), shown(setup.agent_value(key, range)) {}
};

class Counts final : public World, public Passive {
 public:
  Counts(Setup& setup, Likelihood::Kind kind, const Truth& chance, const AgentValue& amount)
      : sampler_(setup, kind == Likelihood::Kind::poisson, amount, {chance.shown}) {
    likelihood = {kind};
    truth = chance.value;
    size = sampler_.size();
    if (kind == Likelihood::Kind::coin) most_flips = amount.high;
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    by_arm[0] = {sampler_.draw(agents), agents[size]};
  }

 private:
  CountSampler sampler_;
};

class Measurements final : public World, public Passive {
 public:
  explicit Measurements(Setup& setup) {
    const Truth mean(setup, "world.mean", {-1e100, 1e100});
    likelihood = {Likelihood::Kind::normal, setup.settings.get("world.sd").number({1e-50, 1e50})};
    truth = mean.value;
    mean_ = setup.parameter(mean.shown);
    const AgentValue samples = setup.agent_value("world.samples", Range::counts(0, 1e15), 1);
    size = setup.parameter(samples);
    const auto sd_of_sum = [samples, sd = likelihood.sd](const AgentId& agent) {
      return sd * std::sqrt(samples.of(agent));
    };
    sd_of_sum_ = setup.parameter({sd_of_sum, 0, infinity, samples.distinct});
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    double* sums = agents.scratch()[0];
    normal_draws(agents.shared_block(2), agents.step() % 2, agents.size(), sums);
    agents.each([sums, samples = agents[size], mean = agents[mean_], sd = agents[sd_of_sum_]](
                    std::size_t i) { sums[i] = samples[i] * mean[i] + sd[i] * sums[i]; });
    by_arm[0] = {sums, agents[size]};
  }

 private:
  Parameter mean_, sd_of_sum_;
};

}  // namespace

AgentValue read_flips(Setup& setup) {
  return setup.agent_value("world.flips", Range::counts(0, CountTables::largest_count), 10);
}

std::unique_ptr<World> make_coin(Setup& setup) {
  const AgentValue flips = read_flips(setup);
  const Truth bias(setup, "world.bias", Range::probability());
  return std::make_unique<Counts>(setup, Likelihood::Kind::coin, bias, flips);
}

std::unique_ptr<World> make_poisson(Setup& setup) {
  const AgentValue exposure = setup.agent_value("world.exposure", Range::non_negative(), 1);
  const Truth rate(setup, "world.rate", Range::non_negative());
  if (rate.shown.high * exposure.high > largest_mean_count) {
    setup.settings.get("world.rate").fail("times world.exposure must not exceed 1e15");
  }
  return std::make_unique<Counts>(setup, Likelihood::Kind::poisson, rate, exposure);
}

std::unique_ptr<World> make_normal(Setup& setup) { return std::make_unique<Measurements>(setup); }

}  // namespace credence
