// Distributions known only by their distribution function: quantiles, and which of two draws is
// the smaller.
#pragma once

#include <credence/math.hpp>
#include <functional>
#include <unordered_map>

namespace credence::infer {

/// The least number from `low` to `high` for which `holds`, or else `high`. It must hold for all
/// greater ones too.
double least(double low, double high, const std::function<bool(double)>& holds);

/// P(X <= x). Remembers its values, since each may cost an integral.
class Cdf {
 public:
  /// Next to nothing lies outside `lowest` to `highest`, except perhaps at infinity. `whole` says
  /// that X is a count.
  Cdf(std::function<double(double)> function, double lowest, double highest, bool whole = false)
      : function_(std::move(function)), lowest_(lowest), highest_(highest), whole_(whole) {}

  double operator()(double x) const;
  /// Infinite if the chance is never reached.
  double quantile(double chance) const;

  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  bool whole() const { return whole_; }

 private:
  std::function<double(double)> function_;
  double lowest_, highest_;
  bool whole_;
  mutable std::unordered_map<double, double> known_;
};

struct Race {
  double first = 0;  // P(a < b)
  double tie = 0;    // P(a = b)
};

/// Of independent draws from `a` and `b`, to about 1e-8. With `past_zero`, counts only the cases
/// in which a > 0.
Race race(const Cdf& a, const Cdf& b, bool past_zero = false);

}  // namespace credence::infer
