// A binomial or Poisson law, and its quantiles.
#pragma once

#include <credence/math.hpp>

namespace credence {

/// Binomial(size, chance), or Poisson(size × chance).
struct CountLaw {
  bool poisson;
  double size;
  double chance;

  double mean() const { return size * chance; }
  double variance() const { return mean() * (poisson ? 1 : 1 - chance); }
  double mode() const {
    return std::floor(poisson ? mean() : math::min(size, (size + 1) * chance));
  }
  /// P(k + 1) / P(k) is up(k) / down(k).
  double up(double k) const { return chance * (poisson ? size : size - k); }
  double down(double k) const { return (k + 1) * (poisson ? 1 : 1 - chance); }

  /// The count whose quantile is that of a standard normal number, by adding up all the masses.
  double quantile(double normal) const;

  /// The least variance for `quick_quantile`.
  static constexpr double wide = 12;
  /// The same count, or -1 for about 0.1 / variance of them. A Cornish-Fisher expansion gives a
  /// number that is within `doubt` of one that rounds down to it, as in Giles (2016).
  double quick_quantile(double normal) const {
    const double p = poisson ? 0 : chance, pq = p * (1 - p), square = normal * normal;
    const double sd = std::sqrt(variance()), inverse = 1 / sd, whole = std::floor(mean());
    const double skew = (2 + 2 * p + (1 - 2 * p) * square) * (1.0 / 6);
    const double tails = (14 * pq - 2 - (1 + 2 * pq) * square) * (1.0 / 72);
    const double offset = (mean() - whole) + skew + normal * (sd + tails * inverse);
    const double doubt = (1.0 / 36 + square * (1.0 / 64 + square / 128)) * (inverse * inverse);
    const double count = std::floor(offset + doubt);
    const bool sure = (count < offset - doubt) & (math::max(square, wide) <= variance());
    return math::select(sure, whole + count, -1);
  }

  auto operator<=>(const CountLaw&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace credence
