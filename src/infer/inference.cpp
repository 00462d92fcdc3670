#include "infer/inference.hpp"

#include <fmt/format.h>

namespace credence::infer {
namespace {

constexpr std::size_t most_history = 5'000'000;

template <class Distribution>
Summary summarise(const Distribution& distribution, const Problem& problem) {
  Summary summary{distribution.mean(), distribution.sd(), distribution.quantile(low_share),
                  distribution.quantile(high_share)};
  for (const double x : problem.below) summary.below.push_back(distribution.below(x));
  return summary;
}

Wait wait_for_event(const Belief& belief, const Experiment& experiment) {
  Cdf cdf = log_wait(belief, experiment);
  const auto time = [&](double share) { return experiment.size * math::exp(cdf.quantile(share)); };
  return {belief.grid->mean_inverse(), time(0.5), time(low_share), time(high_share),
          std::move(cdf)};
}

Fit describe(const Belief& belief, const Problem& problem) {
  const Experiment& experiment = problem.experiment;
  Fit fit{.belief = belief,
          .grid = summarise(*belief.grid, problem),
          .predictive = predict(belief, experiment)};
  if (belief.exact) fit.exact = summarise(*belief.exact, problem);
  if (experiment.is(Likelihood::Kind::poisson)) fit.wait = wait_for_event(belief, experiment);
  return fit;
}

Fit fit_density(const Problem& problem, const Density& prior, const DataSet& data) {
  const Likelihood& likelihood = problem.experiment.likelihood;
  EvidenceSum sum;
  for (std::size_t i = 0; i < data.observations.size(); ++i)
    sum.add(likelihood.evidence(data.observations[i], data.sizes[i]));
  const Target target(Kernel::of(prior, likelihood, sum.total()));
  Fit fit = describe({fit_grid(target), Exact::update(prior, likelihood, sum.total())}, problem);
  Chains chains = run_chains(target, RandomKey(problem.seed, Purpose::inference, data.name));
  Summary summary = summarise(Sample(chains.draws), problem);
  fit.mcmc = {std::move(chains), std::move(summary)};
  return fit;
}

Fit fit_listed(const Problem& problem, const DataSet& data, bool with_history) {
  Credences credences(problem);
  std::vector<std::vector<double>> history;
  for (std::size_t i = 0; i < data.observations.size(); ++i) {
    credences.observe(data.observations[i], data.sizes[i]);
    if (with_history) history.push_back(credences.now());
  }
  std::vector<double> last = credences.now();
  Fit fit = describe({list_grid(problem.hypotheses, last)}, problem);
  fit.credences = std::move(last);
  if (with_history) fit.history = std::move(history);
  return fit;
}

Belief prior_of(const Problem& problem) {
  if (!problem.density) return {list_grid(problem.hypotheses, Credences(problem).now())};
  const Likelihood& likelihood = problem.experiment.likelihood;
  return {fit_grid(Target(Kernel::of(*problem.density, likelihood, {}))),
          Exact::update(*problem.density, likelihood, {})};
}

}  // namespace

Inference run_inference(Problem problem) {
  const Belief prior = prior_of(problem);
  Predictive prior_predictive = predict(prior, problem.experiment);
  std::size_t history = 0;
  for (const DataSet& data : problem.data) {
    history += data.observations.size() * problem.hypotheses.size();
  }
  std::vector<Fit> fits;
  std::vector<std::string> failures;
  for (const DataSet& data : problem.data) {
    fits.push_back(problem.density ? fit_density(problem, *problem.density, data)
                                   : fit_listed(problem, data, history <= most_history));
    for (const std::string& failure : cross_check(fits.back())) {
      failures.push_back(fmt::format("{}: {}", data.name, failure));
    }
  }
  std::vector<Comparison> pairs;
  for (std::size_t a = 0; problem.pairs && a < fits.size(); ++a) {
    for (std::size_t b = a + 1; b < fits.size(); ++b) {
      pairs.push_back(compare(fits, a, b, problem.experiment));
    }
  }
  return {std::move(problem), prior, std::move(prior_predictive), std::move(fits), std::move(pairs),
          std::move(failures)};
}

}  // namespace credence::infer
