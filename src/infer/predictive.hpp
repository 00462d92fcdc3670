// What a belief expects of the next observation.
#pragma once

#include "infer/cdf.hpp"
#include "infer/exact.hpp"
#include "infer/grid.hpp"

namespace credence::infer {

/// A prior or a posterior. Predictions use the closed form where there is one.
struct Belief {
  std::shared_ptr<const Grid> grid;
  std::optional<Exact> exact;
};

struct Predictive {
  double mean, sd;
  Cdf cdf;
  /// The chance of 0, 1, 2, ...; empty for measurements, and for counts that run past 10,000.
  std::vector<double> pmf;
};

Predictive predict(const Belief& belief, const Experiment& experiment);

/// Of log(wait for the next event / exposure). It stays below 1 if the rate may be 0.
Cdf log_wait(const Belief& belief, const Experiment& experiment);

}  // namespace credence::infer
