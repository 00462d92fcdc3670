// Runs a model forward and backward on each data set, and compares the data sets in pairs.
#pragma once

#include "infer/mcmc.hpp"
#include "infer/predictive.hpp"

namespace credence::infer {

/// The shares below the ends of a central 95% interval.
inline constexpr double low_share = 0.025, high_share = 0.975;

/// What one method says of the parameter.
struct Summary {
  double mean, sd, low, high;
  std::vector<double> below;  // for each of the problem's queries
};

struct Mcmc {
  Chains chains;
  Summary summary;
};

/// The time to the next event, in the units of the exposure. Any of its numbers may be infinite.
struct Wait {
  double mean, median, low, high;
  Cdf log_cdf;  // see `log_wait`
};

/// All that is inferred from one data set.
struct Fit {
  Belief belief;
  std::optional<Summary> exact;
  Summary grid;
  std::optional<Mcmc> mcmc;
  Predictive predictive;
  std::optional<Wait> wait;
  /// For listed hypotheses, in their order.
  std::vector<double> credences;
  /// The same after each observation, unless that is too many numbers.
  std::optional<std::vector<std::vector<double>>> history;
};

struct Comparison {
  std::size_t a, b;
  double superior, win, tie, lose;
  std::optional<double> first_event, win_with_overtime;
};

struct Inference {
  Problem problem;
  Belief prior;
  Predictive prior_predictive;
  std::vector<Fit> fits;  // one for each data set
  std::vector<Comparison> pairs;
  /// Where methods disagree or chains do not mix, a sentence each.
  std::vector<std::string> failures;
};

Inference run_inference(Problem problem);

Comparison compare(const std::vector<Fit>& fits, std::size_t a, std::size_t b,
                   const Experiment& experiment);

/// How the methods fail each other's tests, if they do.
std::vector<std::string> cross_check(const Fit& fit);

}  // namespace credence::infer
