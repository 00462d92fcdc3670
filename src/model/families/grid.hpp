// Grid beliefs: a credence for each of finitely many hypotheses.
//
// The columns are log-credences, shifted so that the largest is 0. Evidence therefore never
// underflows, and minus infinity means that a hypothesis is impossible.
#pragma once

#include <credence/family.hpp>
#include <credence/likelihood.hpp>
#include <credence/setup.hpp>

namespace credence {

class Grid final : public Family {
 public:
  explicit Grid(Setup& setup);

  void start(const Agents& agents, std::size_t arm) const override;
  void learn(const Agents& agents, const Evidence& evidence) const override;
  void learn(const Agents& agents, PackedEvidence seen) const override;
  void normalise(const Agents& agents) const override;
  void means(const Agents& agents, double* means) const override;
  void variances(const Agents& agents, Columns belief, double* variances) const override;
  void sample(const Agents& agents, const RandomKey& key, double* draws) const override;
  void set_means(const Agents& agents, const double* means) const override;

  void credences(const Agents& agents, Columns credences) const;
  /// Writes the means, and returns the sums of the unnormalised credences. The largest credence is
  /// 1 over that.
  const double* weigh(const Agents& agents, double* means) const;
  /// The index of the hypothesis with the largest credence.
  void favourites(const Agents& agents, double* indices) const;

  /// What evidence adds to the log-credence of a hypothesis.
  const Pair& weights(std::size_t hypothesis) const { return weights_[hypothesis]; }

 private:
  template <class Seen>
  void update(const Agents& agents, const Seen& seen) const;

  Likelihood likelihood_;
  std::vector<Pair> weights_;
  std::vector<std::vector<double>> priors_;  // by group; empty for "random"
  std::uint64_t seed_;
};

}  // namespace credence
