// Box and Muller's transformation of two uniform numbers into normal ones, without branches.
#pragma once

#include <array>
#include <credence/math.hpp>
#include <numbers>

namespace credence {

/// sin(2πt) for |t| <= 1/4, by its series.
inline double sine_of_turns(double t) {
  const double x = 2 * std::numbers::pi * t, z = x * x, z2 = z * z, z4 = z2 * z2;
  const double head = (-1.0 / 6 + z * (1.0 / 120)) + z2 * (-1.0 / 5040 + z * (1.0 / 362880));
  const double tail = (-1.0 / 39916800 + z * (1.0 / 6227020800)) +
                      z2 * (-1.0 / 1307674368000 + z * (1.0 / 355687428096000));
  return x + x * z * (head + z4 * (tail + z4 * (-1.0 / 121645100408832000.0)));
}

inline double normal_radius(double uniform) { return std::sqrt(-2 * math::log_of_normal(uniform)); }

/// One standard normal number.
inline double normal_of(double for_radius, double turns) {
  return normal_radius(for_radius) * sine_of_turns(std::abs(turns - 0.5) - 0.25);
}

/// Two independent ones, for the price of one sine.
inline std::array<double, 2> normal_pair_of(double radius, double turns) {
  // The half angle stays within an eighth of a turn, where a sine gives its cosine accurately.
  const double sine = sine_of_turns(std::abs(turns - 0.5) / 2 - 0.125), square = sine * sine;
  const double twice = std::copysign(2 * radius, turns - 0.5);
  return {twice * (0.5 - square), twice * sine * std::sqrt(1 - square)};
}

}  // namespace credence
