// The hypotheses of a grid belief, and priors over them.
#pragma once

#include <credence/likelihood.hpp>

namespace credence {

inline constexpr std::size_t most_hypotheses = 100'000;

/// `{ beta = [a, b] }`, `{ gamma = [shape, rate] }` or `{ normal = [mean, sd] }`.
struct Density {
  enum class Kind { beta, gamma, normal };

  Kind kind;
  Vector2 parameters;

  static Density parse(const Setting& table);
  double mean() const;
  /// The log-density up to a constant, and minus infinity outside its support.
  double log(double x) const;
};

/// A list, or `{ from, to, count }`.
std::vector<double> parse_hypotheses(const Setting& setting, const Likelihood& likelihood);

/// The log-weights of "uniform", a list of weights, or a density. The largest is 0.
std::vector<double> parse_grid_prior(const Setting& prior, const std::vector<double>& hypotheses);

}  // namespace credence
