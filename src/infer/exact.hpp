// The conjugate posterior, in closed form.
#pragma once

#include "infer/problem.hpp"

namespace credence::infer {

class Exact {
 public:
  /// Nothing if the prior is not conjugate to the likelihood.
  static std::optional<Exact> update(const Density& prior, const Likelihood& likelihood,
                                     const Vector2& evidence);

  /// (alpha, beta), (shape, rate) or (mean, sd).
  const Vector2& parameters() const { return density_.parameters; }
  double mean() const { return mean_; }
  double sd() const { return sd_; }
  double below(double x) const;
  double quantile(double chance) const;

 private:
  template <class Formulas>
  Exact(Formulas /*family*/, const Density& prior, const Vector2& evidence);

  Density density_;
  double mean_, sd_;
};

}  // namespace credence::infer
