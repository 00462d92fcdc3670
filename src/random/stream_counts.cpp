// Binomial and Poisson draws one at a time.
//
// Small means go by inversion, and the others by Hörmann's transformed rejection (1993: BTRS and
// PTRS). All are exact.
#include <credence/math.hpp>
#include <credence/random.hpp>

namespace credence {
namespace {

constexpr double small_mean = 10;

// log k! - (k + 1/2) log(k + 1) + k + 1: what remains of a log-factorial once the large terms,
// which the callers cancel by hand, are gone.
double stirling_rest(double k) {
  double rest = 0;
  for (; k < 15; ++k) rest += (k + 1.5) * math::log1p(1 / (k + 1)) - 1;
  const double x = 1 / (k + 1), z = x * x;
  const double series = 1.0 / 12 - z * (1.0 / 360 - z * (1.0 / 1260 - z * (1.0 / 1680 - z / 1188)));
  return rest + 0x1.d67f1c864beb5p-1 + x * series;
}

// log(a! / b!) - (a - b) log(a + 1).
double log_factorial_ratio(double a, double b) {
  return (b + 0.5) * math::log1p((a - b) / (b + 1)) - (a - b) + stirling_rest(a) - stirling_rest(b);
}

// Walks up from P(0) = `mass`, where `ratio(k)` is P(k + 1) / P(k).
template <class Ratio>
double search(double u, double mass, Ratio ratio) {
  double k = 0;
  for (; u > mass; ++k) {
    u -= mass;
    mass *= ratio(k);
    if (mass < 0x1p-70) break;  // rounding left a sliver of u that no outcome covers
  }
  return k;
}

struct Hat {
  double a, b, centre, squeeze, height, largest;
};

// `log_mass(k)` is the log-probability of k, on the scale that `hat.height` assumes.
template <class LogMass>
double reject(Stream& stream, const Hat& hat, LogMass log_mass) {
  while (true) {
    const double u = stream.uniform() - 0.5;
    const double v = stream.uniform();
    const double edge = 0.5 - std::abs(u);
    const double k = std::floor((2 * hat.a / edge + hat.b) * u + hat.centre);
    if (k < 0 || k > hat.largest) continue;
    if (edge >= 0.07 && v <= hat.squeeze) return k;
    if (math::log(v * hat.height / (hat.a / (edge * edge) + hat.b)) <= log_mass(k)) return k;
  }
}

}  // namespace

double Stream::binomial(double trials, double chance) {
  if (chance > 0.5) return trials - binomial(trials, 1 - chance);
  const double odds = chance / (1 - chance), mean = trials * chance;
  if (mean < small_mean) {
    return search(uniform(), math::exp(trials * math::log1p(-chance)),
                  [&](double k) { return odds * (trials - k) / (k + 1); });
  }
  const double sd = std::sqrt(mean * (1 - chance)), mode = std::floor((trials + 1) * chance);
  const double b = 1.15 + 2.53 * sd, a = -0.0873 + 0.0248 * b + 0.01 * chance;
  const Hat hat{a, b, mean + 0.5, 0.92 - 4.2 / b, (2.83 + 5.1 / b) * sd, trials};
  return reject(*this, hat, [&](double k) {
    return log_factorial_ratio(mode, k) + log_factorial_ratio(trials - mode, trials - k) +
           (k - mode) * math::log(odds * (trials - mode + 1) / (mode + 1));
  });
}

double Stream::poisson(double mean) {
  if (mean < small_mean) {
    return search(uniform(), math::exp(-mean), [&](double k) { return mean / (k + 1); });
  }
  const double b = 0.931 + 2.53 * std::sqrt(mean), a = -0.059 + 0.02483 * b;
  const Hat hat{a, b, mean + 0.43, 0.9277 - 3.6224 / (b - 2), 1.1239 + 1.1328 / (b - 3.4), 0x1p53};
  return reject(*this, hat, [&](double k) {
    const double gap = k + 1 - mean;
    return gap - k * math::log1p(gap / mean) - math::log(k + 1) / 2 - stirling_rest(k);
  });
}

}  // namespace credence
