// How agents read an observation.
//
// Each likelihood is an exponential family with two sufficient statistics, the *evidence*, which
// adds up over observations. A conjugate belief adds it to its two parameters, and a grid belief
// adds a linear function of it to each log-credence.
#pragma once

#include <array>
#include <credence/settings.hpp>

namespace credence {

/// The natural parameters of a belief, the evidence that is added to them, or its weights.
using Vector2 = std::array<double, 2>;

struct Likelihood {
  enum class Kind { coin, poisson, normal };

  Kind kind = Kind::coin;
  double sd = 1;  // of one sample, for `normal`

  /// The legal values of the bias, rate or mean.
  Range range() const {
    if (kind == Kind::coin) return Range::probability();
    return kind == Kind::poisson ? Range::non_negative() : Range::any();
  }

  /// The name of the conjugate family of beliefs.
  std::string conjugate() const {
    return kind == Kind::coin ? "beta" : kind == Kind::poisson ? "gamma" : "normal";
  }

  /// Of experiments with this `size` (flips, exposure or samples) and this `total` (heads, events,
  /// or the sum of the samples).
  Vector2 evidence_of_total(double total, double size) const {
    if (kind == Kind::coin) return {total, size - total};
    if (kind == Kind::poisson) return {total, size};
    const double precision = 1 / (sd * sd);
    return {total * precision, size * precision};
  }

  /// Of one observation as users see it, which for `normal` is the mean of the samples.
  Vector2 evidence(double observed, double size) const {
    return evidence_of_total(kind == Kind::normal ? observed * size : observed, size);
  }

  /// What each statistic adds to the log-likelihood of `hypothesis`, up to terms that all
  /// hypotheses share. `centre` is any value near them, and keeps large means from cancelling.
  Vector2 weights(double hypothesis, double centre) const {
    if (kind == Kind::coin) return {math::log(hypothesis), math::log1p(-hypothesis)};
    if (kind == Kind::poisson) return {math::log(hypothesis), -hypothesis};
    return {hypothesis - centre, (centre - hypothesis) * (centre + hypothesis) / 2};
  }

  static double log_likelihood(const Vector2& evidence, const Vector2& weights) {
    return math::times(evidence[0], weights[0]) + math::times(evidence[1], weights[1]);
  }
};

}  // namespace credence
