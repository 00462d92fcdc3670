// Shares, means and medians over replicates, each with its 95% interval.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace credence {

/// NaN where there is no figure.
struct Estimate {
  double value = std::nan(""), low = std::nan(""), high = std::nan("");
};

/// With Wilson's interval.
Estimate share_estimate(std::uint64_t hits, std::uint64_t count);

/// The median of `count` times, of which those missing from `times` are later than all in it.
/// The interval lies between two order statistics, and lacks an end that is one of the missing.
Estimate median_estimate(std::vector<double> times, std::uint64_t count);

/// A mean by Welford's updates, which passes over NaN.
class RunningMean {
 public:
  void add(double value) {
    if (std::isnan(value)) return;
    const double step = value - mean_;
    mean_ += step / double(++count_);
    squares_ += step * (value - mean_);
  }

  std::uint64_t count() const { return count_; }
  /// With Student's interval, cut off at the quantity's own limits.
  Estimate estimate(double least, double most = std::numeric_limits<double>::infinity()) const;

 private:
  std::uint64_t count_ = 0;
  double mean_ = 0, squares_ = 0;
};

}  // namespace credence
