// The samplers on vectors, against Boost.Math's distribution functions and closed-form moments.
#include <gtest/gtest.h>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <functional>
#include <numeric>

#include "random/continuous.hpp"
#include "random/count_law.hpp"
#include "random/counts.hpp"

namespace credence {
namespace {

using Sample = std::vector<double>;
using Sampler = std::function<void(const DrawSites&, const double*, const double*, double*)>;
using Cdf = std::function<double(double)>;

constexpr std::size_t sample_size = 200'000;

const Sampler gammas = [](auto& sites, auto* a, auto*, auto* out) { gamma_draws(sites, a, out); };
const Sampler poissons = [](auto& sites, auto* a, auto*, auto* out) {
  poisson_draws(sites, a, out);
};
const Sampler normals = [](auto& sites, auto*, auto*, auto* out) { normal_draws(sites, out); };

Sample draws_of(const Sampler& sampler, const Sample& a, const Sample& b, std::uint32_t first = 0) {
  std::vector<std::uint32_t> agents(a.size()), replicates(a.size(), 3);
  std::iota(agents.begin(), agents.end(), first);
  Sample draws(a.size());
  sampler({{1, Purpose::thompson}, replicates.data(), agents.data(), 7, a.size()}, a.data(),
          b.data(), draws.data());
  return draws;
}

Sample sorted_draws(const Sampler& sampler, double a, double b = 0) {
  Sample draws = draws_of(sampler, Sample(sample_size, a), Sample(sample_size, b));
  std::ranges::sort(draws);
  return draws;
}

// Kolmogorov and Smirnov's statistic at 200 of the sample's quantiles. It passes 2 once in 1,500.
double ks_statistic(const Sample& sorted, const Cdf& cdf) {
  double worst = 0;
  for (std::size_t i = 0; i < sorted.size(); i += sorted.size() / 200) {
    if (sorted[i] == 0x1p-1000 || sorted[i] == 1 - 0x1p-53) continue;  // stands for all beyond
    const auto at_most = double(std::ranges::upper_bound(sorted, sorted[i]) - sorted.begin());
    worst = std::max(worst, std::abs(at_most / sample_size - cdf(sorted[i])));
  }
  return worst * std::sqrt(sample_size);
}

void expect_moments(const Sample& draws, double mean, double variance) {
  double first = 0, second = 0, fourth = 0;
  for (const double draw : draws) {
    const double z = (draw - mean) / std::sqrt(variance);
    first += z / sample_size;
    second += z * z / sample_size;
    fourth += z * z * z * z / sample_size;
  }
  EXPECT_NEAR(first, 0, 4 / std::sqrt(sample_size));
  EXPECT_NEAR(second, 1, 4 * std::sqrt(fourth / sample_size));
}

Cdf normal_cdf(double mean, double variance) {
  return [=](double x) { return std::erfc((mean - x) / std::sqrt(2 * variance)) / 2; };
}

double count_cdf(const CountLaw& law, double k) {
  if (k < 0) return 0;
  if (law.poisson) return boost::math::gamma_q(k + 1, law.mean());
  return k >= law.size ? 1 : boost::math::ibetac(k + 1, law.size - k, law.chance);
}

TEST(TileDraws, NormalsAreNormal) {
  const Sample draws = sorted_draws(normals, 0);
  EXPECT_LT(ks_statistic(draws, normal_cdf(0, 1)), 2);
  expect_moments(draws, 0, 1);
}

TEST(TileDraws, GammasAreGamma) {
  for (const double shape : {1e-3, 0.3, 0.999, 1.0, 1.5, 7.0, 400.0, 1e15}) {
    SCOPED_TRACE(shape);
    const Sample draws = sorted_draws(gammas, shape);
    const Cdf exact = [=](double x) { return boost::math::gamma_p(shape, x); };
    EXPECT_LT(ks_statistic(draws, shape < 1e9 ? exact : normal_cdf(shape, shape)), 2);
    expect_moments(draws, shape, shape);
    EXPECT_GT(draws.front(), 0);
  }
}

TEST(TileDraws, BetasAreBeta) {
  const std::vector<std::array<double, 2>> cases{{1, 1},     {0.5, 0.5}, {1e-5, 3e-5},
                                                 {0.2, 6},   {40, 0.9},  {2, 3},
                                                 {550, 450}, {1, 1e15},  {1e15, 3e15}};
  for (const auto& shapes : cases) {
    const double a = shapes[0], b = shapes[1];
    SCOPED_TRACE(testing::PrintToString(shapes));
    const Sample draws = sorted_draws(beta_draws, a, b);
    const double mean = a / (a + b), variance = mean * (1 - mean) / (a + b + 1);
    const Cdf exact = [=](double x) { return boost::math::ibeta(a, b, x); };
    EXPECT_LT(ks_statistic(draws, a < 1e9 ? exact : normal_cdf(mean, variance)), 2);
    expect_moments(draws, mean, variance);
    EXPECT_GT(draws.front(), 0);
    EXPECT_LT(draws.back(), 1);
  }
}

TEST(TileDraws, CountsFollowTheirLaws) {
  const std::vector<CountLaw> laws{{false, 1, 0.5},    {false, 10, 0.55},  {false, 47, 0.5},
                                   {false, 48, 0.5},   {false, 300, 0.97}, {false, 2e4, 0.55},
                                   {false, 1e9, 3e-9}, {false, 1e9, 0.5},  {true, 0.01, 1},
                                   {true, 11.9, 1},    {true, 12, 1},      {true, 1e4, 1},
                                   {true, 1e15, 1}};
  for (const CountLaw& law : laws) {
    SCOPED_TRACE(testing::Message() << law.size << " and " << law.chance);
    const Sample draws =
        sorted_draws(law.poisson ? poissons : binomial_draws, law.size, law.chance);
    const Cdf exact = [&](double k) { return count_cdf(law, k); };
    EXPECT_LT(
        ks_statistic(draws, law.mean() < 1e8 ? exact : normal_cdf(law.mean(), law.variance())), 2);
    expect_moments(draws, law.mean(), law.variance());
  }
}

TEST(TileDraws, CertainCountsAreCertain) {
  EXPECT_EQ(draws_of(binomial_draws, {0, 0, 5, 5, 1e9, 1e9, 0, 1}, {0.5, 1, 0, 1, 0, 1, 0, 1}),
            (Sample{0, 0, 0, 5, 0, 1e9, 0, 1}));
  EXPECT_EQ(draws_of(poissons, Sample(8, 0), {}), Sample(8, 0));
}

// The short formula is at most risk just beside the normal numbers where the count changes.
TEST(CountLaw, QuickQuantileIsRightOnBothSidesOfEveryStep) {
  for (const double variance : {12.0, 12.5, 14.0, 17.0, 25.0, 40.0, 70.0, 150.0, 1000.0}) {
    for (const double p : {0.0, 0.001, 0.05, 0.2, 0.35, 0.5, 0.65, 0.9, 0.999}) {
      const CountLaw law = p == 0 ? CountLaw{true, variance, 1}
                                  : CountLaw{false, std::ceil(variance / p / (1 - p)), p};
      const auto reach = std::int64_t(9 * std::sqrt(variance));
      for (std::int64_t away = -reach; away < reach; ++away) {
        const double k = law.mode() + double(away), below = count_cdf(law, k);
        if (below < 1e-18 || below > 1 - 1e-9) continue;
        const double step = -std::sqrt(2) * boost::math::erfc_inv(2 * below);
        for (const double side : {0, 1}) {
          const double normal = step + (side - 0.5) * 1e-6, quick = law.quick_quantile(normal);
          ASSERT_TRUE(quick == -1 || quick == k + side) << variance << " " << p << " " << k;
          if (std::abs(step) < 5) {
            ASSERT_EQ(law.quantile(normal), k + side);
          }
        }
      }
    }
  }
}

TEST(TileDraws, DependOnNoOtherCell) {
  const Sample odd{0, -1, infinity, std::nan(""), 1e-320, 1e308};
  Stream stream({2, Purpose::extension}, 0, 0);
  Sample a(4000), b(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = i % 17 == 0 ? odd[stream.below(odd.size())] : std::floor(std::exp(7 * stream.uniform()));
    b[i] = i % 19 == 0 ? odd[stream.below(odd.size())] : 1.3 * stream.uniform();
  }
  for (const Sampler& sampler : {gammas, Sampler(beta_draws), Sampler(binomial_draws), poissons}) {
    const Sample together = draws_of(sampler, a, b);
    for (std::uint32_t i = 0; i < a.size(); ++i) {
      ASSERT_GE(together[i], 0) << a[i] << " " << b[i];
      ASSERT_EQ(together[i], draws_of(sampler, Sample(8, a[i]), Sample(8, b[i]), i)[0]);
    }
  }
}

}  // namespace
}  // namespace credence
