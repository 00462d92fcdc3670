#include "infer/cdf.hpp"

#include <algorithm>
#include <array>

namespace credence::infer {
namespace {

// Maps the bits of a double to an integer that sorts as the double does, and back.
std::int64_t sortable(std::int64_t bits) { return bits < 0 ? INT64_MIN - bits : bits; }

// Integrates (1 - b) da, and da db for ties, by adaptive Romberg steps. Cells are powers of two
// wide and aligned, so all the races that one distribution runs ask it for the same values.
class RaceIntegral {
 public:
  RaceIntegral(const Cdf& a, const Cdf& b) : a_(a), b_(b) {}

  /// With half of each tie counted as `first`.
  const Race& total() const { return total_; }

  void add(double low, double width) {
    const double overlap = (a_(low + width) - a_(low)) * (b_(low + width) - b_(low));
    const bool indivisible = (a_.whole() && width <= 1) || low + width / 8 == low;
    if (overlap < 1e-12 || indivisible) return keep(trapezoids(low, width, 1));
    if (overlap < 1e-2 && (!a_.whole() || width >= 16) && is_smooth(a_, low, width) &&
        is_smooth(b_, low, width)) {
      const Race halves = trapezoids(low, width, 2);
      const Race rough = extrapolate(trapezoids(low, width, 1), halves, width / 2);
      const Race fine = extrapolate(halves, trapezoids(low, width, 4), width / 4);
      if (std::abs(fine.first - rough.first) + std::abs(fine.tie - rough.tie) < 1e-9) {
        return keep(fine);
      }
    }
    add(low, width / 2);
    add(low + width / 2, width / 2);
  }

 private:
  // A step that hides within one quarter would look the same at every level.
  static bool is_smooth(const Cdf& cdf, double low, double width) {
    const double half = (cdf(low + width) - cdf(low)) / 2;
    return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int quarter) {
      return cdf(low + width / 4 * (quarter + 1)) - cdf(low + width / 4 * quarter) < half;
    });
  }

  Race trapezoids(double low, double width, int parts) const {
    const double step = width / parts;
    Race sum;
    for (int part = 0; part < parts; ++part) {
      const double from = low + step * part, to = from + step;
      const double mass = a_(to) - a_(from), before = b_(from), after = b_(to);
      sum.first += mass * (1 - (before + after) / 2);
      if (a_.whole()) sum.tie += mass * (after - before) / step;
    }
    return sum;
  }

  // From steps of 2 `step` and `step` to steps of 0, or of 1 for counts.
  Race extrapolate(const Race& coarse, const Race& fine, double step) const {
    const double gain = (a_.whole() ? 1 - 1 / (step * step) : 1) / 3;
    return {fine.first + gain * (fine.first - coarse.first),
            fine.tie + gain * (fine.tie - coarse.tie)};
  }

  void keep(const Race& part) {
    total_.first += part.first;
    total_.tie += part.tie;
  }

  const Cdf& a_;
  const Cdf& b_;
  Race total_;
};

}  // namespace

// Halving the count of doubles in between, and not the distance, takes 64 steps at any scale.
double least(double low, double high, const std::function<bool(double)>& holds) {
  const auto number = [](std::int64_t place) { return std::bit_cast<double>(sortable(place)); };
  std::int64_t first = sortable(std::bit_cast<std::int64_t>(low));
  std::int64_t last = sortable(std::bit_cast<std::int64_t>(high));
  while (first < last) {
    const std::int64_t middle = (first >> 1) + (last >> 1) + (first & last & 1);
    if (holds(number(middle))) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return number(first);
}

double Cdf::operator()(double x) const {
  if (x < lowest_) return 0;
  x = std::min(x, highest_);
  if (whole_) x = std::floor(x);
  const auto found = known_.find(x);
  if (found != known_.end()) return found->second;
  return known_[x] = math::clamp(function_(x), 0, 1);
}

double Cdf::quantile(double chance) const {
  if ((*this)(highest_) < chance) return infinity;
  // A count whose share is exactly the chance must not be lost to rounding.
  const double needed = whole_ ? chance - 1e-12 : chance;
  return least(lowest_, highest_, [&](double x) { return (*this)(x) >= needed; });
}

Race race(const Cdf& a, const Cdf& b, bool past_zero) {
  const double start = std::nextafter(a.lowest() - (a.whole() ? 1 : 0), -infinity);
  const double width = std::ldexp(2, std::ilogb(a.highest() - start));
  const double low = std::floor(start / width) * width;
  RaceIntegral integral(a, b);
  for (const double cell : {low, low + width}) {
    if (!past_zero || cell >= 0) integral.add(cell, width);
  }
  const Race& total = integral.total();
  return {math::clamp(total.first - total.tie / 2, 0, 1), math::clamp(total.tie, 0, 1)};
}

}  // namespace credence::infer
