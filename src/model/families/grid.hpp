// Grid beliefs: a credence for each of finitely many hypotheses.
//
// The columns are log-credences, shifted so that the largest is 0. Evidence therefore never
// underflows, and minus infinity means that a hypothesis is impossible.
#pragma once

#include <credence/likelihood.hpp>

#include "model/assembly.hpp"
#include "model/families/family_kernels.hpp"

namespace credence {

class Grid final : public FamilyKernels {
 public:
  static constexpr auto no_hypothesis_left = "is left with no possible hypothesis";
  /// A credence is above `threshold`, ties aside, if the odds against it are below this.
  static double odds_against(double threshold) {
    return (1 - threshold) / threshold * (1 - math::tie);
  }

  explicit Grid(Assembly& setup);

  void start(const Agents& agents) const override;
  void learn(const Agents& agents, const Evidence& evidence) const override;
  void learn_packed(const Agents& agents, PackedEvidence seen) const override;
  void forget(const Agents& agents, Fading fading) const override;
  void normalise(const Agents& agents) const override;
  void means(const Agents& agents, double* means) const override;
  void variances(const Agents& agents, Columns belief, double* variances) const override;
  void sample(const Agents& agents, const RandomKey& key, double* draws) const override;
  void set_means(const Agents& agents, const double* means) const override;
  void scores(const Agents& agents, double* scores) const override;
  double score_of(double mean) const override;

  void credences(const Agents& agents, Columns credences) const;
  /// Writes the means, and returns the sums of the unnormalised credences. The largest credence is
  /// 1 over that.
  const double* weigh(const Agents& agents, double* means) const;
  /// 1 + the index of the hypothesis whose credence is above `threshold`, which is at least 1/2, or
  /// 0 if there is none.
  void convictions(const Agents& agents, double threshold, double* convictions) const;

  /// What evidence adds to the log-credence of a hypothesis.
  const Vector2& weights(std::size_t hypothesis) const { return weights_[hypothesis]; }

 private:
  void read_priors(Assembly& setup);
  template <class Seen>
  void update(const Agents& agents, const Seen& seen) const;
  template <class Seen>
  void update_two(const Agents& agents, const Seen& seen) const;

  Likelihood likelihood_;
  std::vector<Vector2> weights_;
  std::vector<std::vector<double>> priors_;  // by group; empty for "random"
  std::optional<StartValue> credences_;      // NaN for the groups that go by `priors_`
  std::uint64_t seed_;
};

}  // namespace credence
