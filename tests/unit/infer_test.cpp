// The checks of an inference must catch wrong answers, and pass right ones however extreme.
#include <gtest/gtest.h>

#include <algorithm>

#include "infer/inference.hpp"

namespace credence::infer {
namespace {

using Kind = Likelihood::Kind;

Fit coin_fit(double heads) {
  const Problem problem{.experiment = {{Kind::coin}, 100},
                        .density = Density{Density::Kind::beta, {1, 1}},
                        .data = {{"a", {heads}, {100}}}};
  return run_inference(problem).fits[0];
}

void expect_failure(const Fit& fit, const std::string& words) {
  const std::vector<std::string> failures = cross_check(fit);
  ASSERT_FALSE(failures.empty());
  EXPECT_NE(failures[0].find(words), std::string::npos) << failures[0];
}

TEST(CrossCheck, CatchesAnExactPosteriorThatIsSlightlyOff) {
  Fit fit = coin_fit(50);
  fit.belief.exact = Exact::update({Density::Kind::beta, {1.001, 1}}, {Kind::coin}, {50, 50});
  expect_failure(fit, "the exact posterior");
}

TEST(CrossCheck, CatchesDrawsFromAnotherPosterior) {
  Fit fit = coin_fit(50);
  fit.mcmc = coin_fit(51).mcmc;
  expect_failure(fit, "MCMC");
}

TEST(CrossCheck, CatchesChainsThatDifferInPlaceOrSpread) {
  for (const auto [shift, stretch] : {Vector2{0.03, 1}, Vector2{0, 2}}) {
    Fit fit = coin_fit(50);
    std::vector<double> draws = fit.mcmc.value_or(Mcmc()).chains.draws;
    for (double& draw : std::span(draws).first(draws_per_chain)) {
      draw = 0.5 + shift + stretch * (draw - 0.5);
    }
    fit.mcmc = Mcmc{{draws, diagnose(draws)}};
    expect_failure(fit, "did not mix");
  }
}

TEST(CrossCheck, RaisesNoFalseAlarmOnRandomModels) {
  for (std::uint32_t trial = 0; trial < 90; ++trial) {
    Stream random(RandomKey(1, Purpose::inference), trial, 0);
    const auto between = [&](double low, double high) {
      return low * math::exp(random.uniform() * math::log(high / low));
    };
    const Kind world = std::array{Kind::coin, Kind::poisson, Kind::normal}[trial % 3];
    const auto family = static_cast<Density::Kind>(trial / 3 % 3);
    const double size = std::round(between(1, 1e9));
    const double observed = random.below(2) == 0 ? 0 : std::round(between(1, size));
    const auto repeated = [count = random.below(3)](double x) { return std::vector(count, x); };
    const Problem problem{.seed = trial,
                          .experiment = {{world, between(1e2, 1e6)}, size},
                          .density = Density{family, {between(1e-9, 1e6), between(1e-6, 1e6)}},
                          .data = {{"a", repeated(observed), repeated(size)}}};
    EXPECT_EQ(run_inference(problem).failures, std::vector<std::string>()) << "trial " << trial;
  }
}

}  // namespace
}  // namespace credence::infer
