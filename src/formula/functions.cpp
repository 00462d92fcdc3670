#include "formula/functions.hpp"

#include <credence/math.hpp>
#include <credence/vectorize.hpp>

namespace credence::formula {
namespace {

double exp_of_any(double x) { return math::select(std::isnan(x), x, math::exp(x)); }

double log_of_any(double x) { return math::select(x >= 0, math::log(std::abs(x)), not_a_number); }

// x^n for a whole n from 0 to `largest_product`, in the order that `Graph` multiplies in.
double product(double x, double n) {
  const auto bits = std::bit_cast<std::uint64_t>(n + math::rounder);
  double result = 1;
#pragma GCC unroll 6
  for (int bit = 1; bit <= largest_product; bit *= 2, x *= x) {
    result *= math::select((bits & bit) != 0, x, 1);
  }
  return result;
}

double power(double x, double y) {
  const bool whole = std::floor(y) == y, even = std::floor(y / 2) == y / 2;
  const double logarithm = math::log(std::abs(x));
  const double size = math::exp(math::only_if(logarithm != 0, y * logarithm));  // 1^∞ is 1
  const double of_negative = math::select(whole, math::select(even, size, -size), not_a_number);
  const double multiplied = product(x, std::abs(y));
  const double result = math::select(whole & (std::abs(y) <= largest_product),
                                     math::select(y < 0, 1 / multiplied, multiplied),
                                     math::select(x < 0, of_negative, size));
  return math::select(std::isunordered(x, y), not_a_number, result);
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
  vectorize(count, [=](std::size_t i) { numbers[i] = power(numbers[i], exponents[i]); });
}

}  // namespace credence::formula
