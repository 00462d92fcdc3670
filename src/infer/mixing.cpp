// R-hat and effective sample size, on chains that are split in half.
#include <algorithm>
#include <numeric>

#include "infer/mcmc.hpp"
#include "infer/special.hpp"

namespace credence::infer {
namespace {

constexpr std::size_t halves = 2 * chain_count;

class SplitChains {
 public:
  explicit SplitChains(std::span<const double> draws)
      : length_(draws.size() / halves), centred_(draws.begin(), draws.end()) {
    const auto n = double(length_);
    const double overall = std::accumulate(draws.begin(), draws.end(), 0.0) / (n * halves);
    double between = 0;
    for (std::size_t h = 0; h < halves; ++h) {
      const auto half = std::span(centred_).subspan(h * length_, length_);
      const double mean = std::accumulate(half.begin(), half.end(), 0.0) / n;
      for (double& draw : half) draw -= mean;
      between += (mean - overall) * (mean - overall) / (halves - 1);
    }
    const double variance = autocovariance(0);
    within_ = variance * n / (n - 1);
    pooled_ = variance + between;
  }

  double r_hat() const { return std::sqrt(pooled_ / within_); }

  // Geyer's initial monotone sequence of sums of two autocorrelations.
  double effective_size() const {
    const auto size = double(centred_.size());
    if (pooled_ == 0) return size;
    double time = -1, ceiling = infinity;
    for (std::size_t lag = 0;; lag += 2) {
      const double even = lag == 0 ? 1 : autocorrelation(lag),
                   sum = even + autocorrelation(lag + 1);
      if (sum <= 0 || lag + 4 >= length_) {
        if (even > 0 || sum >= 0) time += even;
        return size / std::max(time, math::log(10) / math::log(size));
      }
      ceiling = std::min(ceiling, sum);
      time += 2 * ceiling;
    }
  }

 private:
  double autocovariance(std::size_t lag) const {
    double sum = 0;
    for (std::size_t h = 0; h < halves; ++h) {
      const double* half = &centred_[h * length_];
      sum = std::inner_product(half + lag, half + length_, half, sum);
    }
    return sum / double(centred_.size());
  }

  double autocorrelation(std::size_t lag) const {
    return 1 - (within_ - autocovariance(lag)) / pooled_;
  }

  std::size_t length_;
  std::vector<double> centred_;
  double within_, pooled_;
};

// The normal quantile of each draw's rank. Equal draws share their mean rank.
std::vector<double> normal_scores(std::span<const double> draws) {
  std::vector<std::pair<double, std::size_t>> sorted;
  for (const double draw : draws) sorted.emplace_back(draw, sorted.size());
  std::ranges::sort(sorted);
  std::vector<double> scores(draws.size());
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end].first == sorted[first].first) ++end;
    const double rank = double(first + 1 + end) / 2;
    const double score = normal_quantile((rank - 0.375) / (double(sorted.size()) + 0.25));
    for (std::size_t i = first; i < end; ++i) scores[sorted[i].second] = score;
  }
  return scores;
}

std::vector<double> distances_from_median(std::span<const double> draws) {
  std::vector<double> distances(draws.begin(), draws.end());
  const auto upper = distances.begin() + std::ssize(draws) / 2;
  std::ranges::nth_element(distances, upper);
  const double median = (*std::max_element(distances.begin(), upper) + *upper) / 2;
  for (std::size_t i = 0; i < draws.size(); ++i) distances[i] = std::abs(draws[i] - median);
  return distances;
}

}  // namespace

Mixing diagnose(std::span<const double> draws) {
  const SplitChains bulk(normal_scores(draws)), tails(normal_scores(distances_from_median(draws)));
  return {std::max(bulk.r_hat(), tails.r_hat()), bulk.effective_size()};
}

double effective_size(std::span<const double> draws) { return SplitChains(draws).effective_size(); }

}  // namespace credence::infer
