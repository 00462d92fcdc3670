#include "model/worlds/worlds.hpp"

#include "model/storage.hpp"
#include "model/worlds/bandit.hpp"

namespace credence {
namespace {

constexpr double largest_mean_count = 1e15;  // counts stay whole numbers below 2^53
constexpr Range normal_means{-1e100, 1e100};

class Counts : public World, public Nature, public Passive {
 public:
  Counts(Assembly& setup, const std::string& key, Likelihood::Kind kind, const AgentValue& amount)
      : Nature(setup, key, Likelihood{kind}.range()),
        sampler_(setup, kind == Likelihood::Kind::poisson, amount, *this) {
    likelihood = {kind};
    truth = first_state()[0];
    size = sampler_.size();
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    const bool nobody_experiments = is_uniform(agents, size) && *agents[size] == 0;
    by_arm[0] = {nobody_experiments ? agents[size] : sampler_.draw(agents), agents[size]};
  }

 private:
  CountSampler sampler_;
};

class Coin final : public Counts, public FlipsCoins {
 public:
  using Counts::Counts;
};

class NormalWorld : public World, public Nature {
 protected:
  NormalWorld(Assembly& setup, const std::string& key) : Nature(setup, key, normal_means) {
    likelihood = {Likelihood::Kind::normal, setup.settings.get("world.sd").number({1e-50, 1e50})};
    for (const AgentValue& mean : shown()) means_.push_back(setup.parameter(mean));
    const AgentValue samples = setup.lane_value("world.samples", Range::counts(0, 1e15), 1);
    size = setup.parameter(samples);
    const auto sd_of_sum = [samples, sd = likelihood.sd](const AgentId& agent) {
      return sd * std::sqrt(samples.of(agent));
    };
    sd_of_sum_ = setup.parameter({sd_of_sum, 0, infinity, samples.distinct});
  }

  Evidence sample(const Agents& agents, const double* chosen) const {
    double* sums = agents.scratch()[0];
    normal_draws(Storage::of(agents).shared_block(agents, 2), agents.step() % 2, agents.size(),
                 sums);
    const auto scale_to = [&](auto mean) {
      agents.each([=, samples = agents[size], sd = agents[sd_of_sum_]](std::size_t i) {
        sums[i] = samples[i] * mean(i) + sd[i] * sums[i];
      });
    };
    const double* stated = pick(agents, means_, chosen);
    if (drift) {
      scale_to([stated, moved = agents[*drift][0]](std::size_t i) { return stated[i] + moved[i]; });
    } else {
      scale_to([stated](std::size_t i) { return stated[i]; });
    }
    return {sums, agents[size]};
  }

 private:
  std::vector<Parameter> means_;
  Parameter sd_of_sum_;
};

class Measurements final : public NormalWorld, public Passive {
 public:
  explicit Measurements(Assembly& setup) : NormalWorld(setup, "world.mean") {
    truth = first_state()[0];
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    by_arm[0] = sample(agents, nullptr);
  }
};

class NormalBandit final : public NormalWorld {
 public:
  explicit NormalBandit(Assembly& setup)
      : NormalWorld(setup, "world.arms"), choices_(setup.choices()) {
    give_arms(setup, *this, first_state(), normal_means);
  }

  void observe(const Agents& agents, std::span<Evidence> by_arm) const override {
    const double* chosen = agents[choices_][0];
    share_out(agents, chosen, sample(agents, chosen), by_arm);
  }

 private:
  Field choices_;
};

}  // namespace

AgentValue read_flips(Assembly& setup) {
  return setup.lane_value("world.flips", Range::counts(0, CountTables::largest_count), 10);
}

std::unique_ptr<World> make_coin(Assembly& setup) {
  return std::make_unique<Coin>(setup, "world.bias", Likelihood::Kind::coin, read_flips(setup));
}

std::unique_ptr<World> make_poisson(Assembly& setup) {
  const AgentValue exposure = setup.lane_value("world.exposure", Range::non_negative(), 1);
  auto world = std::make_unique<Counts>(setup, "world.rate", Likelihood::Kind::poisson, exposure);
  for (const AgentValue& rate : world->shown()) {
    if (rate.high * exposure.high <= largest_mean_count) continue;
    setup.settings.get(world->state ? "world.states" : "world.rate")
        .fail("times world.exposure must not exceed 1e15");
  }
  return world;
}

std::unique_ptr<World> make_normal(Assembly& setup) {
  return std::make_unique<Measurements>(setup);
}

std::unique_ptr<World> make_bandit(Assembly& setup) {
  if (setup.settings.peek("world.sd")) return std::make_unique<NormalBandit>(setup);
  return std::make_unique<Bandit>(setup);
}

}  // namespace credence
