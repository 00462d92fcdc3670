#include "random/count_law.hpp"

#include <numbers>

namespace credence {
namespace {

constexpr double negligible_mass = 0x1p-56;  // beside the mode's

// By its series in odd powers, to within about 1e-15.
double normal_distribution_function(double x) {
  double sum = 0;
  for (double term = x, n = 3; sum + term != sum; n += 2) {
    sum += term;
    term *= x * x / n;
  }
  return 0.5 + sum * math::exp(-x * x / 2) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

struct Walk {
  double count, mass;
};

// Goes from the mode in one direction, until the masses beyond the mode's add up to `enough`.
Walk walk_from_mode(const CountLaw& law, double direction, double enough) {
  Walk walk{law.mode(), 0};
  for (double mass = 1; walk.mass < enough; walk.count += direction) {
    const double k = walk.count;
    mass *= direction > 0 ? law.up(k) / law.down(k) : law.down(k - 1) / law.up(k - 1);
    if (!(mass > negligible_mass)) break;
    walk.mass += mass;
  }
  return walk;
}

}  // namespace

double CountLaw::quantile(double normal) const {
  const double below = walk_from_mode(*this, -1, infinity).mass;
  const double total = below + 1 + walk_from_mode(*this, 1, infinity).mass;
  const double target = normal_distribution_function(normal) * total;
  if (target < below) return walk_from_mode(*this, -1, below - target).count;
  return walk_from_mode(*this, 1, target - (below + 1)).count;
}

}  // namespace credence
