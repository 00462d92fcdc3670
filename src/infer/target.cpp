#include "infer/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "infer/cdf.hpp"

namespace credence::infer {
namespace {

using Support = Kernel::Support;

// Kahan's quotient, in which the rounding of the exponential cancels.
double expm1(double x) {
  const double power = math::exp(x);
  if (std::abs(x) > 0.5) return power - 1;
  return power == 1 ? x : (power - 1) * x / math::log_of_normal(power);
}

// log(kept + moved e^x), for two shares that add up to 1.
double log_mix(double log_kept, double moved, double log_moved, double x) {
  const double change = moved * expm1(x);
  return std::abs(change) < 0.5 ? math::log1p(change) : math::log_add(log_kept, log_moved + x);
}

double log_ratio(double a, double b) {
  if (a <= 0) return -infinity;
  return std::abs(a - b) < b / 2 ? math::log1p((a - b) / b) : math::log(a) - math::log(b);
}

void multiply_by_normal(Kernel& kernel, double weighted_mean, double precision) {
  if (precision == 0) return;
  const double sum = kernel.precision + precision;
  kernel.centre = (kernel.centre * kernel.precision + weighted_mean) / sum;
  kernel.precision = sum;
}

}  // namespace

Kernel Kernel::of(const Density& prior, const Likelihood& likelihood, const Vector2& evidence) {
  const auto [a, b] = prior.parameters;
  Kernel kernel{.precision = 1 / (b * b), .centre = a};
  if (prior.kind == Density::Kind::beta) kernel = {Support::unit, a, b};
  if (prior.kind == Density::Kind::gamma) kernel = {Support::positive, a, 1, b};
  if (likelihood.kind == Likelihood::Kind::normal) {
    multiply_by_normal(kernel, evidence[0], evidence[1]);
    return kernel;
  }
  const bool coin = likelihood.kind == Likelihood::Kind::coin;
  kernel.support = std::min(kernel.support, coin ? Support::unit : Support::positive);
  kernel.power += evidence[0];
  (coin ? kernel.rest_power : kernel.decay) += evidence[1];
  return kernel;
}

Target::Target(const Kernel& kernel) : kernel_(kernel) {
  find_peak();
  const double sd = 1 / std::sqrt(kernel.precision);
  if (sd < 1e-14 * std::abs(peak_)) {
    throw InputError(fmt::format(
        "a belief of {:g} give or take {:.2g} needs more than 14 digits; subtract a constant from "
        "the data and the prior's mean, or widen belief.sd or world.sd",
        peak_, sd));
  }
  if (kernel.support == Support::real) width_ = sd;
  while (std::min(at_offset(width_).log_density, at_offset(-width_).log_density) < -1) width_ /= 2;
  first_ = find_end(-1);
  last_ = find_end(1);
}

// Of the log-density by offset.
double Target::slope(double value, double rest) const {
  const double pull = value * (kernel_.decay + kernel_.precision * (value - kernel_.centre));
  if (kernel_.support == Support::positive) return kernel_.power - pull;
  return (kernel_.power - pull) * rest - kernel_.rest_power * value;
}

void Target::find_peak() {
  if (kernel_.support == Support::real) {
    peak_ = kernel_.centre;
    return;
  }
  const bool unit = kernel_.support == Support::unit;
  if (unit && slope(0.5, 0.5) > 0) {
    rest_ = least(1e-300, 0.5, [&](double rest) { return slope(1 - rest, rest) >= 0; });
    peak_ = 1 - rest_;
  } else {
    peak_ = least(1e-300, unit ? 0.5 : 1e100, [&](double x) { return slope(x, 1 - x) <= 0; });
    if (unit) rest_ = 1 - peak_;
  }
  log_peak_ = math::log(peak_);
  log_rest_ = math::log(rest_);
}

double Target::find_end(double direction) const {
  return direction * least(0, 40, [&](double x) { return at(direction * x).log_density < -70; });
}

Target::Site Target::at_offset(double offset) const {
  Site site{{peak_ + offset}, offset, 0};
  if (kernel_.support != Support::real) {
    const bool unit = kernel_.support == Support::unit;
    // The logarithms of value / peak and of (1 - value) / (1 - peak).
    const double growth = unit ? -log_mix(log_peak_, rest_, log_rest_, -offset) : offset;
    const double rest_growth = unit ? -log_mix(log_rest_, peak_, log_peak_, offset) : 0;
    site.shift = peak_ * expm1(growth);
    site.log_density = kernel_.power * growth + kernel_.rest_power * rest_growth;
    site.point.log = log_peak_ + growth;
    site.point.value = growth < -0.5 ? math::exp(site.point.log) : peak_ + site.shift;
    if (unit && site.point.value > 0.5) site.point.value = 1 - rest_ * math::exp(rest_growth);
  }
  const double shift = site.shift;
  if (std::abs(shift) < std::abs(peak_) / 4)
    site.point.residue = (peak_ - site.point.value) + shift;
  site.log_density -=
      math::times(kernel_.decay, shift) +
      math::times(kernel_.precision, shift * (shift / 2 + (peak_ - kernel_.centre)));
  return site;
}

Target::Site Target::at(double position) const {
  const double offset = offset_at(position), widths = offset / width_;
  Site site = at_offset(offset);
  site.log_density += math::log_of_normal(1 + widths * widths) / 2;
  return site;
}

double Target::offset_at(double position) const {
  const double power = math::exp(position);
  return width_ * (power - 1 / power) / 2;
}

double Target::position_at(double offset) const {
  const double widths = std::abs(offset / width_);
  return std::copysign(math::log(widths + std::sqrt(1 + widths * widths)), offset);
}

double Target::offset_of(double value, double rest) const {
  if (kernel_.support == Support::real) return value - peak_;
  return log_ratio(value, peak_) - (kernel_.support == Support::unit ? log_ratio(rest, rest_) : 0);
}

}  // namespace credence::infer
