#include "infer/cdf.hpp"

#include <algorithm>
#include <array>

namespace credence::infer {
namespace {

// Maps the bits of a double to an integer that sorts as the double does, and back.
std::int64_t sortable(std::int64_t bits) { return bits < 0 ? INT64_MIN - bits : bits; }

void operator+=(Race& total, const Race& part) {
  total.first += part.first;
  total.tie += part.tie;
}

// Integrates (1 - b) da, and da db for ties, by adaptive Romberg steps. Cells are powers of two
// wide and aligned, so all the races that one distribution runs ask it for the same values.
class RaceIntegral {
 public:
  RaceIntegral(const Cdf& a, const Cdf& b) : a_(a), b_(b) {}

  /// With half of each tie counted as `first`.
  const Race& total() const { return total_; }

  void add(double low, double width) { add(width, at(low), at(low + width)); }

 private:
  struct Knot {
    double x, a, b;
  };
  using Quarters = std::array<Knot, 5>;

  Knot at(double x) const { return {x, a_(x), b_(x)}; }

  void add(double width, const Knot& low, const Knot& high) {
    const double overlap = (high.a - low.a) * (high.b - low.b);
    const bool indivisible = (a_.whole() && width <= 1) || low.x + width / 8 == low.x;
    if (overlap < 1e-12 || indivisible) {
      total_ += trapezoid(low, high);
      return;
    }
    const Knot middle = at(low.x + width / 2);
    if (overlap < 1e-2 && (!a_.whole() || width >= 16) &&
        settle({low, at(low.x + width / 4), middle, at(middle.x + width / 4), high}, width)) {
      return;
    }
    add(width / 2, low, middle);
    add(width / 2, middle, high);
  }

  // Keeps the cell's share if it is known well enough.
  bool settle(const Quarters& knots, double width) {
    // A step that hides within one quarter would look the same at every level.
    for (std::size_t i = 0; i < 4; ++i) {
      if (knots[i + 1].a - knots[i].a >= (knots[4].a - knots[0].a) / 2 ||
          knots[i + 1].b - knots[i].b >= (knots[4].b - knots[0].b) / 2) {
        return false;
      }
    }
    const auto sum = [&](std::size_t stride) {
      Race total;
      for (std::size_t i = 0; i < 4; i += stride) total += trapezoid(knots[i], knots[i + stride]);
      return total;
    };
    const Race rough = extrapolate(sum(4), sum(2), width / 2);
    const Race fine = extrapolate(sum(2), sum(1), width / 4);
    if (std::abs(fine.first - rough.first) + std::abs(fine.tie - rough.tie) > 1e-9) return false;
    total_ += fine;
    return true;
  }

  Race trapezoid(const Knot& low, const Knot& high) const {
    const double mass = high.a - low.a;
    return {mass * (1 - (low.b + high.b) / 2),
            a_.whole() ? mass * (high.b - low.b) / (high.x - low.x) : 0};
  }

  // From steps of 2 `step` and `step` to steps of 0, or of 1 for counts.
  Race extrapolate(const Race& coarse, const Race& fine, double step) const {
    const double gain = (a_.whole() ? 1 - 1 / (step * step) : 1) / 3;
    return {fine.first + gain * (fine.first - coarse.first),
            fine.tie + gain * (fine.tie - coarse.tie)};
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
