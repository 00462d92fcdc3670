// Draws from the unnormalised density, and how well their chains mix.
#pragma once

#include <credence/random.hpp>
#include <span>

#include "infer/target.hpp"

namespace credence::infer {

inline constexpr std::size_t chain_count = 4;
inline constexpr std::size_t draws_per_chain = 2500;

/// As in Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), and in ArviZ.
struct Mixing {
  double r_hat;  // rank-normalised and split; NaN if all draws are the same number
  double ess;    // bulk effective sample size
};

/// `draws` holds `chain_count` chains of equal and even length, one after the other.
Mixing diagnose(std::span<const double> draws);
/// The effective sample size for the plain mean of such draws.
double effective_size(std::span<const double> draws);

/// An empirical distribution.
class Sample {
 public:
  explicit Sample(std::vector<double> draws);

  double mean() const { return mean_; }
  double sd() const { return sd_; }
  double below(double x) const;
  double quantile(double chance) const;

 private:
  std::vector<double> sorted_;
  double mean_ = 0, sd_ = 0;
};

struct Chains {
  std::vector<double> draws;
  Mixing mixing;
};

Chains run_chains(const Target& target, const RandomKey& key);

}  // namespace credence::infer
