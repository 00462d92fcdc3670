// One step of each rule for Beta beliefs, against its formula. Nobody experiments.
#include "small_study.hpp"

namespace credence {
namespace {

struct BetaBelief {
  double alpha, beta;

  double mean() const { return alpha / (alpha + beta); }
};

using Heard = std::vector<BetaBelief>;

template <class Term>
double average_of(const Heard& heard, Term term) {
  double sum = 0;
  for (const BetaBelief& belief : heard) sum += std::invoke(term, belief);
  return sum / double(heard.size());
}

/// `formula(own, heard)` gives an agent's new mean.
template <class Formula>
void expect_step(const std::string& social, Formula formula) {
  SmallStudy study(
      "steps = 1\nworld = { bias = 0.5, flips = 0 }\n"
      "belief = { alpha.uniform = [1, 9], beta.uniform = [1, 9] }\n"
      "network = { kind = 'barabasi-albert', agents = 30, links = 2 }\n[social]\n" +
      social);
  const std::unique_ptr<Batch> batch = study.start({0, 1});
  const std::vector<double> alphas = by_agent(*batch, "alpha"), betas = by_agent(*batch, "beta");
  batch->advance(1, true);
  const std::vector<double> means = by_agent(*batch, "mean");
  for (Agent agent = 0; agent < means.size(); ++agent) {
    Heard heard;
    for (const Agent source : neighbourhood(batch->layout().shard().network(), agent)) {
      heard.push_back({alphas[source], betas[source]});
    }
    EXPECT_NEAR(means[agent], formula(BetaBelief{alphas[agent], betas[agent]}, heard), 1e-13);
  }
}

TEST(Rules, NoneLeavesBeliefsAlone) {
  expect_step("rule = 'none'", [](BetaBelief own, const Heard&) { return own.mean(); });
}

TEST(Rules, AverageAndLinearTakeTheMeanOfMeans) {
  for (const std::string rule : {"average", "linear"}) {
    expect_step("rule = '" + rule + "'", [](BetaBelief, const Heard& heard) {
      return average_of(heard, &BetaBelief::mean);
    });
  }
}

TEST(Rules, GeometricAveragesTheParameters) {
  expect_step("rule = 'geometric'", [](BetaBelief, const Heard& heard) {
    return BetaBelief{average_of(heard, &BetaBelief::alpha), average_of(heard, &BetaBelief::beta)}
        .mean();
  });
}

TEST(Rules, MultiplicativeMultipliesTheDensities) {
  expect_step("rule = 'multiplicative'", [](BetaBelief, const Heard& heard) {
    BetaBelief product{1, 1};
    for (const auto [alpha, beta] : heard) {
      product = {product.alpha + alpha - 1, product.beta + beta - 1};
    }
    return product.mean();
  });
}

TEST(Rules, GeometricOddsAveragesTheLogOdds) {
  expect_step("rule = 'geometric-odds'", [](BetaBelief, const Heard& heard) {
    const auto log_odds = [](BetaBelief one) { return std::log(one.alpha / one.beta); };
    return 1 / (1 + std::exp(-average_of(heard, log_odds)));
  });
}

TEST(Rules, BoundedConfidenceAveragesThoseWithinReach) {
  expect_step("rule = 'bounded-confidence'\nconfidence = 0.15", [](BetaBelief own, Heard heard) {
    std::erase_if(heard, [=](BetaBelief one) { return std::abs(one.mean() - own.mean()) > 0.15; });
    return average_of(heard, &BetaBelief::mean);
  });
}

}  // namespace
}  // namespace credence
