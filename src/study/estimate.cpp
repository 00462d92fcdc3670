#include "study/estimate.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <map>

namespace credence {
namespace {

// These two take far longer than the rest of a condition's summary, and few counts occur.
double students_quantile(std::uint64_t count) {
  thread_local std::map<std::uint64_t, double> known;
  const auto [entry, is_new] = known.try_emplace(count);
  if (is_new) entry->second = quantile(boost::math::students_t(double(count - 1)), 0.975);
  return entry->second;
}

// The largest rank, from 1, whose order statistic lies above the median with a chance of at most
// 2.5%. It is 0 for fewer than six values.
std::uint64_t rank_below_median(std::uint64_t count) {
  thread_local std::map<std::uint64_t, std::uint64_t> known;
  const auto [entry, is_new] = known.try_emplace(count);
  if (is_new) {
    const boost::math::binomial below(double(count), 0.5);
    entry->second = std::uint64_t(quantile(below, 0.025));  // rounded down
    while (cdf(below, double(entry->second)) <= 0.025) ++entry->second;
  }
  return entry->second;
}

}  // namespace

Estimate share_estimate(std::uint64_t hits, std::uint64_t count) {
  constexpr double z = 1.959963984540054;
  if (count == 0) return {};
  const auto k = double(hits), n = double(count);
  const double centre = (k + z * z / 2) / (n + z * z);
  const double half = z * std::sqrt(k * (n - k) / n + z * z / 4) / (n + z * z);
  return {k / n, hits == 0 ? 0 : centre - half, hits == count ? 1 : centre + half};
}

Estimate median_estimate(std::vector<double> times, std::uint64_t count) {
  if (2 * times.size() <= count) return {};
  const auto of_rank = [&](std::uint64_t rank) {
    if (rank == 0 || rank > times.size()) return std::nan("");
    const auto place = times.begin() + std::ptrdiff_t(rank - 1);
    std::ranges::nth_element(times, place);
    return *place;
  };
  const std::uint64_t low = rank_below_median(count);
  const double median = (of_rank((count + 1) / 2) + of_rank(count / 2 + 1)) / 2;
  return {median, of_rank(low), of_rank(count + 1 - low)};
}

Estimate RunningMean::estimate(double least, double most) const {
  if (count_ < 2) return count_ == 0 ? Estimate() : Estimate{mean_};
  // That a share was 0 or 1 each time does not make it certain, as Student's interval would say.
  const bool is_share = least == 0 && most == 1;
  if (is_share && squares_ == 0 && (mean_ == 0 || mean_ == 1)) {
    return share_estimate(mean_ == 0 ? 0 : count_, count_);
  }
  const auto n = double(count_);
  const double half = students_quantile(count_) * std::sqrt(squares_ / (n - 1) / n);
  return {mean_, std::max(least, mean_ - half), std::min(most, mean_ + half)};
}

}  // namespace credence
