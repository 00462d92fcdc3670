#include "infer/predictive.hpp"

#include <algorithm>
#include <numeric>

#include "infer/special.hpp"

namespace credence::infer {
namespace {

using Kind = Likelihood::Kind;

constexpr double largest_listed_count = 10'000;

// The mean and sd of an observation, given those of the parameter.
Vector2 moments(const Experiment& experiment, double mean, double sd) {
  const double n = experiment.size, variance = sd * sd;
  if (experiment.is(Kind::coin)) {
    return {n * mean, std::sqrt(n * mean * (1 - mean) + n * (n - 1) * variance)};
  }
  if (experiment.is(Kind::poisson)) return {n * mean, std::sqrt(n * mean + n * n * variance)};
  return {mean, std::sqrt(variance + experiment.likelihood.sd * experiment.likelihood.sd / n)};
}

// P(observation <= x) at one value of the parameter.
double sampling_cdf(const Experiment& experiment, const Point& point, double x) {
  const double n = experiment.size;
  if (experiment.is(Kind::coin)) return x >= n ? 1 : 1 - beta_cdf(x + 1, n - x, point.value);
  if (experiment.is(Kind::poisson)) return 1 - gamma_cdf(x + 1, point.value * n);
  return normal_cdf(((x - point.value) - point.residue) * std::sqrt(n) / experiment.likelihood.sd);
}

// The least and the greatest observation that have a chance worth counting.
Vector2 reach(const Grid& grid, const Experiment& experiment) {
  const auto end = [&](const Atom& atom, double side) {
    const auto [mean, sd] = moments(experiment, atom.point.value, 0);
    if (!experiment.counts()) return mean + side * (9 * sd + 1e-15 * std::abs(mean));
    return math::clamp(std::round(mean + side * (9 * sd + 20)), 0,
                       experiment.is(Kind::coin) ? experiment.size : infinity);
  };
  return {end(grid.atoms().front(), -1), end(grid.atoms().back(), 1)};
}

// The beta-binomial or the negative binomial, from the ratios of its terms.
std::vector<double> conjugate_pmf(const Exact& exact, const Experiment& experiment, double last) {
  const auto [a, b] = exact.parameters();
  const double n = experiment.size;
  std::vector<double> pmf(std::size_t(last) + 1);
  for (std::size_t i = 1; i < pmf.size(); ++i) {
    const auto k = double(i - 1);
    const double odds = experiment.is(Kind::coin) ? (n - k) / (b + (n - k - 1)) : n / (b + n);
    pmf[i] = pmf[i - 1] + math::log((a + k) / (k + 1) * odds);
  }
  const double largest = std::ranges::max(pmf);
  for (double& term : pmf) term = math::exp(term - largest);
  const double sum = std::accumulate(pmf.begin(), pmf.end(), 0.0);
  for (double& term : pmf) term /= sum;
  return pmf;
}

std::vector<double> differences(const Cdf& cdf, double last) {
  std::vector<double> pmf(std::size_t(last) + 1);
  for (std::size_t k = 0; k < pmf.size(); ++k) {
    pmf[k] = math::max(0, cdf(double(k)) - cdf(double(k) - 1));
  }
  return pmf;
}

void drop_far_tail(std::vector<double>& pmf) {
  double dropped = pmf.back();
  while (dropped < 1e-12) {
    pmf.pop_back();
    dropped += pmf.back();
  }
}

}  // namespace

Predictive predict(const Belief& belief, const Experiment& experiment) {
  const auto& exact = belief.exact;
  const Vector2 next = exact ? moments(experiment, exact->mean(), exact->sd())
                             : moments(experiment, belief.grid->mean(), belief.grid->sd());
  const auto [lowest, highest] = reach(*belief.grid, experiment);
  const double last = experiment.is(Kind::coin) ? experiment.size : highest;
  const bool listed = experiment.counts() && last <= largest_listed_count;

  std::vector<double> pmf;
  std::function<double(double)> function = [grid = belief.grid, experiment](double x) {
    return grid->expect([&](const Point& point) { return sampling_cdf(experiment, point, x); });
  };
  if (exact && listed) {
    pmf = conjugate_pmf(*exact, experiment, last);
    std::vector<double> sums(pmf.size());
    std::partial_sum(pmf.begin(), pmf.end(), sums.begin());
    function = [sums = std::move(sums)](double k) { return sums[std::size_t(k)]; };
  } else if (exact && !experiment.counts()) {
    function = [next](double x) { return normal_cdf((x - next[0]) / next[1]); };
  }
  Cdf cdf(std::move(function), lowest, highest, experiment.counts());
  if (listed && !exact) pmf = differences(cdf, last);
  if (listed && experiment.is(Kind::poisson)) drop_far_tail(pmf);
  return {next[0], next[1], std::move(cdf), std::move(pmf)};
}

Cdf log_wait(const Belief& belief, const Experiment& experiment) {
  const double log_exposure = math::log(experiment.size);
  const auto chance_by = [belief, log_exposure](double x) {
    const double log_time = x + log_exposure;
    if (belief.exact) {
      const auto [shape, rate] = belief.exact->parameters();
      // (1 + time / rate)^-shape, where that ratio may be tiny or overflow.
      const double log_ratio = log_time - math::log(rate);
      return 1 -
             math::exp(-shape * (log_ratio > 40 ? log_ratio : math::log1p(math::exp(log_ratio))));
    }
    return belief.grid->expect(
        [&](const Point& rate) { return 1 - math::exp(-math::exp(rate.log + log_time)); });
  };
  const std::vector<Atom>& rates = belief.grid->atoms();
  const auto slowest = std::ranges::find_if(rates, [](auto& a) { return a.point.log > -infinity; });
  if (slowest == rates.end()) return {chance_by, 0, 1};
  return {chance_by, -rates.back().point.log - log_exposure - 30,
          -slowest->point.log - log_exposure + 4};
}

}  // namespace credence::infer
