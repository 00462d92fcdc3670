// Elementary functions that give the same bits on every machine.
//
// The C library's differ between versions and processors, so whatever feeds a result uses these.
// They are good to a few units in the last place, and have no branches, so loops over them
// vectorise.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace credence {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

namespace math {

// Adding this to a small number rounds it to an integer, and leaves that in the low bits.
inline constexpr double rounder = 0x1.8p52;
// log 2 in two parts. The first is short, so that its multiples are exact.
inline constexpr double ln2_high = 0x1.62e42p-1;
inline constexpr double ln2_low = 0x1.fdf473de6af28p-22;

// By value, unlike std::min and std::max, whose references get in the vectoriser's way.
inline double min(double a, double b) { return a < b ? a : b; }
inline double max(double a, double b) { return a > b ? a : b; }
inline double clamp(double x, double low, double high) { return min(max(x, low), high); }

/// Values that differ by less than this share of their size are equal but for rounding.
inline constexpr double tie = 1e-12;

/// a <= b, where a tie counts as equal. No finite number ties with infinity.
inline bool at_most(double a, double b) {
  return a <= b + tie * min(max(std::abs(a), std::abs(b)), std::numeric_limits<double>::max());
}

/// The distance within which a value is at most `reach` from `centre`, ties included.
inline double with_ties(double reach, double centre) {
  return reach + tie * (std::abs(centre) + reach);
}

/// `value` or 0. Compilers turn `?:` on a value from memory into a masked load, which is slower.
inline double only_if(bool condition, double value) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) &
                               (condition ? ~std::uint64_t{0} : 0));
}

/// `?:` with both sides worked out. Long formulas stay free of branches so, and can vectorise.
inline double select(bool condition, double yes, double no) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(only_if(condition, yes)) |
                               std::bit_cast<std::uint64_t>(only_if(!condition, no)));
}

/// 2^k for a whole k from -1022 to 1023.
inline double power_of_two(double k) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(k + (rounder + 1023)) << 52);
}

/// e^x, and 0 below x = -707, where subnormal numbers would slow everything down.
inline double exp(double x) {
  const double safe = clamp(x, -707, 710);
  const double k = (safe * 0x1.71547652b82fep0 + rounder) - rounder;
  const double r = (safe - k * ln2_high) - k * ln2_low;
  // The [6/6] Padé approximant (even + odd) / (even - odd).
  const double z = r * r;
  const double even = 1 + z * (5.0 / 44 + z * (1.0 / 792 + z * (1.0 / 665280)));
  const double odd = r * (0.5 + z * (1.0 / 66 + z * (1.0 / 15840)));
  const double result = (2 + 4 * odd / (even - odd)) * power_of_two(k - 1);
  return only_if(!(x < -707), result);
}

/// log x for a positive x that is neither subnormal nor infinite.
inline double log_of_normal(double x) {
  // x = 2^k * m, with m between 1/sqrt(2) and sqrt(2).
  constexpr std::uint64_t one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd;
  const auto bits = std::bit_cast<std::uint64_t>(x);
  const std::uint64_t exponent = (bits + (one - root_half)) >> 52;
  const double k =
      std::bit_cast<double>(exponent + std::bit_cast<std::uint64_t>(rounder)) - (rounder + 1023);
  const double m = std::bit_cast<double>(bits - (exponent << 52) + one);
  // log m = 2 atanh(s), by its series.
  const double s = (m - 1) / (m + 1), z = s * s, z2 = z * z, z4 = z2 * z2;
  const double head = (2.0 / 3 + z * (2.0 / 5)) + z2 * (2.0 / 7 + z * (2.0 / 9));
  const double tail = (2.0 / 11 + z * (2.0 / 13)) + z2 * (2.0 / 15 + z * (2.0 / 17));
  const double series = head + z4 * (tail + z4 * (2.0 / 19));
  return k * ln2_high + ((s + s) + (s * z * series + k * ln2_low));
}

/// log x for x >= 0.
inline double log(double x) {
  const bool tiny = x < 0x1p-1000;
  const double result =
      log_of_normal(x * select(tiny, 0x1p64, 1)) - only_if(tiny, 0x1.62e42fefa39efp5);
  return select(x == 0, -infinity, select(x < infinity, result, x));
}

/// log(1 + x) for x >= -1, accurate for small x too.
inline double log1p(double x) {
  const double sum = 1 + x;
  return log(sum) + (sum > 0 ? (x - (sum - 1)) / sum : 0);
}

/// log(e^a + e^b). Either may be minus infinity.
inline double log_add(double a, double b) {
  const double larger = max(a, b), smaller = min(a, b);
  return larger + log_of_normal(1 + only_if(smaller > -infinity, exp(smaller - larger)));
}

/// a * b, except that 0 times infinity is 0, as it is for counts times log-probabilities.
inline double times(double a, double b) { return only_if(a != 0, a * b); }

}  // namespace math
}  // namespace credence
