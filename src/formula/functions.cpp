#include "formula/functions.hpp"

#include <credence/math.hpp>
#include <credence/vectorize.hpp>

namespace credence::formula {
namespace {

double exp_of_any(double x) { return math::select(std::isnan(x), x, math::exp(x)); }

double log_of_any(double x) { return math::select(x >= 0, math::log(std::abs(x)), not_a_number); }

bool is_whole(double x) {
  const double size = math::min(std::abs(x), 0x1p52);
  return (size + 0x1p52) - 0x1p52 == size;
}

// In several short loops, since the compiler does not vectorise one long one.
void take_powers(double* bases, const double* exponents, std::size_t count) {
  std::array<double, block_size> room;
  double* powers = room.data();
  vectorize(count, [=](std::size_t i) { powers[i] = math::log(std::abs(bases[i])); });
  vectorize(count, [=](std::size_t i) {
    powers[i] = math::exp(math::only_if(powers[i] != 0, exponents[i] * powers[i]));  // 1^∞ is 1
  });
  // Small whole powers are products, taken in the order of `Graph::whole_power`.
  vectorize(count, [=](std::size_t i) {
    const double y = exponents[i];
    const auto bits = std::bit_cast<std::uint64_t>(std::abs(y) + math::rounder);
    double product = 1, factor = bases[i];
#pragma GCC unroll 6
    for (int bit = 1; bit <= largest_product; bit *= 2, factor *= factor) {
      product *= math::select((bits & bit) != 0, factor, 1);
    }
    const double size = std::abs(math::select(y < 0, 1 / product, product));
    const double if_small = math::select(std::abs(y) <= largest_product, size, powers[i]);
    powers[i] = math::select(is_whole(y), if_small, powers[i]);
  });
  vectorize(count, [=](std::size_t i) {
    const double x = bases[i], y = exponents[i], size = powers[i];
    const double if_whole = math::select(is_whole(y / 2), size, std::copysign(size, x));
    const double power =
        math::select(is_whole(y), if_whole, math::select(x < 0, not_a_number, size));
    bases[i] = math::select(std::isunordered(x, y), not_a_number, power);
  });
}

}  // namespace

void apply_function(Op op, double* numbers, const double* exponents, std::size_t count) {
  const auto each = [=](auto function) {
    vectorize(count, [=](std::size_t i) { numbers[i] = function(numbers[i]); });
  };
  if (op == Op::floor) return each([](double x) { return std::floor(x); });
  if (op == Op::sqrt) return each([](double x) { return std::sqrt(x); });
  if (op == Op::exp) return each([](double x) { return exp_of_any(x); });
  if (op == Op::log) return each([](double x) { return log_of_any(x); });
  take_powers(numbers, exponents, count);
}

}  // namespace credence::formula
