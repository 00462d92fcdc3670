// Slice sampling (Neal 2003). Each step shrinks from the target's whole range of positions, so
// there is no step size to tune, and a chain can cross from a sharp peak to a long flat tail.
#include "infer/mcmc.hpp"

#include <algorithm>

namespace credence::infer {
namespace {

constexpr std::size_t warm_up = 100;
constexpr std::size_t most_thinning = 64;

class Chain {
 public:
  /// Starts anywhere in the range, which is far wider than the posterior.
  Chain(const Target& target, const Stream& random)
      : target_(target),
        random_(random),
        position_(between(target.first(), target.last())),
        site_(target.at(position_)) {}

  double advance(std::size_t steps) {
    for (std::size_t i = 0; i < steps; ++i) step();
    return site_.point.value;
  }

 private:
  double between(double low, double high) { return low + (high - low) * random_.uniform(); }

  void step() {
    const double level = site_.log_density - random_.exponential(), from = position_;
    double low = target_.first(), high = target_.last();
    while (true) {
      position_ = between(low, high);
      site_ = target_.at(position_);
      if (site_.log_density >= level) return;
      (position_ < from ? low : high) = position_;
    }
  }

  const Target& target_;
  Stream random_;
  double position_;
  Target::Site site_;
};

}  // namespace

Chains run_chains(const Target& target, const RandomKey& key) {
  for (std::size_t thinning = 1;; thinning *= 4) {
    std::vector<double> draws;
    for (std::uint32_t c = 0; c < chain_count; ++c) {
      Chain chain(target, Stream(key, c, 0, thinning));
      chain.advance(warm_up * thinning);
      for (std::size_t i = 0; i < draws_per_chain; ++i) draws.push_back(chain.advance(thinning));
    }
    const Mixing mixing = diagnose(draws);
    const bool slow = mixing.ess < 4000 || mixing.r_hat > 1.005;
    if (!slow || thinning == most_thinning) return {std::move(draws), mixing};
  }
}

Sample::Sample(std::vector<double> draws) : sorted_(std::move(draws)) {
  std::ranges::sort(sorted_);
  const double count = double(sorted_.size()), median = quantile(0.5);
  double shift = 0, squares = 0;
  for (const double draw : sorted_) shift += draw - median;
  mean_ = median + shift / count;
  for (const double draw : sorted_) squares += (draw - mean_) * (draw - mean_);
  sd_ = std::sqrt(squares / (count - 1));
}

double Sample::below(double x) const {
  return double(std::ranges::lower_bound(sorted_, x) - sorted_.begin()) / double(sorted_.size());
}

double Sample::quantile(double chance) const {
  const double place = chance * double(sorted_.size() - 1);
  const auto i = std::min(std::size_t(place), sorted_.size() - 2);
  return sorted_[i] + (place - double(i)) * (sorted_[i + 1] - sorted_[i]);
}

}  // namespace credence::infer
