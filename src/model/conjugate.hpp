// The three conjugate families, as formulas on the two numbers that evidence is added to.
#pragma once

#include <credence/likelihood.hpp>

namespace credence {

/// Parameters stay where their sums, squares and quotients are finite.
inline constexpr Range parameter_range{.low = 0, .high = 1e100, .open_low = true};

/// Holds (alpha, beta).
struct BetaFormulas {
  static constexpr auto kind = Likelihood::Kind::coin;
  static constexpr std::array keys{"alpha", "beta"};
  static constexpr std::array ranges{parameter_range, parameter_range};
  /// The state of the flat density, which a product of densities leaves out.
  static constexpr Vector2 flat{1, 1};

  static Vector2 state(double alpha, double beta) { return {alpha, beta}; }
  static Vector2 from_mean(double mean, double strength) {
    return {mean * strength, strength - mean * strength};
  }
  static double mean(double alpha, double beta) { return alpha / (alpha + beta); }
  static double variance(double alpha, double beta) {
    const double inverse = 1 / (alpha + beta);
    return (alpha * inverse) * (beta * inverse) / (alpha + beta + 1);
  }
  static Vector2 with_mean(double alpha, double beta, double mean) {
    return from_mean(math::min(mean, 1), alpha + beta);
  }
};

/// Holds (shape, rate).
struct GammaFormulas {
  static constexpr auto kind = Likelihood::Kind::poisson;
  static constexpr std::array keys{"shape", "rate"};
  static constexpr std::array ranges{parameter_range, parameter_range};
  static constexpr Vector2 flat{1, 0};

  static Vector2 state(double shape, double rate) { return {shape, rate}; }
  static double mean(double shape, double rate) { return shape / rate; }
  static double variance(double shape, double rate) { return shape / rate / rate; }
  static Vector2 with_mean(double /*shape*/, double rate, double mean) {
    return {mean * rate, rate};
  }
  static Vector2 with_moments(double mean, double variance) {
    const double rate = mean / variance;
    return {mean * rate, rate};
  }
};

/// Holds (mean × precision, precision).
struct NormalFormulas {
  static constexpr auto kind = Likelihood::Kind::normal;
  static constexpr std::array keys{"mean", "sd"};
  static constexpr std::array ranges{Range{-1e100, 1e100}, parameter_range};
  static constexpr Vector2 flat{0, 0};

  static Vector2 state(double mean, double sd) { return with_moments(mean, sd * sd); }
  static double mean(double weighted, double precision) { return weighted / precision; }
  static double variance(double /*weighted*/, double precision) { return 1 / precision; }
  static Vector2 with_mean(double /*weighted*/, double precision, double mean) {
    return {mean * precision, precision};
  }
  static Vector2 with_moments(double mean, double variance) {
    const double precision = 1 / variance;
    return {mean * precision, precision};
  }
};

}  // namespace credence
