// The unnormalised posterior density, in the coordinate that the grid and the chains work in.
//
// A parameter between 0 and 1 is taken as its log-odds, and a positive one as its logarithm. There
// every prior times every likelihood has a single peak. The *offset* is the distance from that
// peak, and the density is computed from offsets alone, so that no digits are lost to a mean of
// 1e9 or to 1e15 flips. The *position* is asinh(offset / width of the peak). It keeps the peak a
// few units wide, and draws in tails that are a billion times as long to a few dozen.
#pragma once

#include "infer/problem.hpp"

namespace credence::infer {

/// A value of the parameter.
struct Point {
  double value;
  double log = 0;      // of a value that cannot be negative; still right where the value underflows
  double residue = 0;  // what rounding took from the value
};

/// x^power (1 - x)^rest_power exp(-decay x - precision (x - centre)^2 / 2), the form of every
/// prior and likelihood, and so of their product. The powers include the change of variable.
struct Kernel {
  enum class Support { unit, positive, real };

  Support support = Support::real;
  double power = 1, rest_power = 1, decay = 0, precision = 0, centre = 0;

  static Kernel of(const Density& prior, const Likelihood& likelihood, const Vector2& evidence);
};

class Target {
 public:
  explicit Target(const Kernel& kernel);

  struct Site {
    Point point;
    double shift;        // the value less that at the peak
    double log_density;  // by position, up to a constant
  };
  Site at(double position) const;

  /// The positions outside which the density is below e^-70 of that at the peak.
  double first() const { return first_; }
  double last() const { return last_; }

  const Kernel& kernel() const { return kernel_; }
  double peak() const { return peak_; }
  double offset_at(double position) const;
  double position_at(double offset) const;
  /// The offset of a value, given also as 1 - value. Infinite outside the support.
  double offset_of(double value, double rest) const;
  double offset_of_peak(const Target& other) const { return offset_of(other.peak_, other.rest_); }

 private:
  Site at_offset(double offset) const;
  double slope(double value, double rest) const;
  void find_peak();
  double find_end(double direction) const;

  Kernel kernel_;
  double peak_ = 0, rest_ = 1;  // the rest is 1 - peak, with digits of its own
  double log_peak_ = 0, log_rest_ = 0;
  double width_ = 1;
  double first_ = 0, last_ = 0;
};

}  // namespace credence::infer
