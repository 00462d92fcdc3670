// Boost.Math where it does well. For large parameters its series grow long and lose digits, and
// expansions that are good to about 1e-8 take over.
#include "infer/special.hpp"

#include <algorithm>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <credence/math.hpp>
#include <numbers>

namespace credence::infer {
namespace {

namespace policies = boost::math::policies;
using Policy = policies::policy<policies::promote_double<false>,
                                policies::overflow_error<policies::ignore_error>>;

constexpr double large_shape = 2e4;
constexpr double two_pi = 2 * std::numbers::pi;

double edgeworth_cdf(double z, double skewness, double excess_kurtosis) {
  if (std::abs(z) > 12) return z > 0 ? 1 : 0;
  const double z2 = z * z;
  const double correction = skewness / 6 * (z2 - 1) + excess_kurtosis / 24 * z * (z2 - 3) +
                            skewness * skewness / 72 * z * (15 + z2 * (z2 - 10));
  return math::clamp(normal_cdf(z) - correction * math::exp(-z2 / 2) / std::sqrt(two_pi), 0, 1);
}

double large_beta_cdf(double a, double b, double x) {
  const double n = a + b, mean = a / n, rest = b / n, spread = mean * rest;
  const double distance = x < 0.5 ? x - mean : rest - (1 - x);
  const double skewness = 2 * (rest - mean) / (n + 2) * std::sqrt((n + 1) / spread);
  return edgeworth_cdf(distance / std::sqrt(spread / (n + 1)), skewness,
                       (1.5 * skewness * skewness * (n + 2) - 6) / (n + 3));
}

// Whether -log(1 - x) has all but a gamma distribution.
bool dwarfs(double b, double a) { return b * b > 1e9 * (a + 1) * (a + 1) * std::sqrt(a + 1); }

}  // namespace

double normal_cdf(double z) { return boost::math::erfc(-z / std::numbers::sqrt2, Policy()) / 2; }

double normal_quantile(double chance) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * chance, Policy());
}

double gamma_cdf(double shape, double x) {
  const double sd = std::sqrt(shape);
  if (x <= shape - 12 * sd || x <= 0) return 0;
  if (x > shape + 12 * sd + 100) return 1;
  if (shape > large_shape) return edgeworth_cdf((x - shape) / sd, 2 / sd, 6 / shape);
  return boost::math::gamma_p(shape, x, Policy());
}

double beta_cdf(double a, double b, double x) {
  if (x <= 0 || x >= 1) return x > 0 ? 1 : 0;
  if (std::min(a, b) > large_shape) return large_beta_cdf(a, b, x);
  if (dwarfs(b, a)) return gamma_cdf(a, -(b + (a - 1) / 2) * math::log1p(-x));
  if (dwarfs(a, b)) return 1 - gamma_cdf(b, -(a + (b - 1) / 2) * math::log(x));
  return boost::math::ibeta(a, b, x, Policy());
}

// e^-(a + b) (I0(x) - 1), where x = 2 sqrt(ab).
double poisson_scoring_tie(double a, double b) {
  const double x = 2 * std::sqrt(a * b), gap = std::sqrt(a) - std::sqrt(b);
  if (x < 1e-4) return math::exp(-a - b) * a * b;
  if (x < 300) return math::exp(-a - b) * (boost::math::cyl_bessel_i(0, x, Policy()) - 1);
  return math::exp(-gap * gap) / std::sqrt(two_pi * x) * (1 + (1 + 9 / (16 * x)) / (8 * x));
}

}  // namespace credence::infer
