// A family of beliefs: beta, gamma, normal or grid.
//
// A belief is held as its natural parameters, up to a constant: (alpha, beta), (shape, rate),
// (mean × precision, precision), or a log-credence for each hypothesis. So a geometric mean of
// beliefs is an average of their columns, in every family.
#pragma once

#include <credence/agents.hpp>
#include <span>

namespace credence {

class Family {
 public:
  virtual ~Family() = default;

  std::string name;
  /// The columns of the flat density. There is one for each column of a belief.
  std::vector<double> flat;
  /// Of a grid; empty otherwise.
  std::vector<double> hypotheses;
  /// Whether some agent's prior can have a column below `flat`.
  bool prior_below_flat = false;

  bool is_grid() const { return !hypotheses.empty(); }

  /// Sets the beliefs to the priors.
  virtual void start(const Agents& agents) const = 0;
  /// Bayes' rule.
  virtual void learn(const Agents& agents, const Evidence& evidence) const = 0;
  /// Call it after writing to a grid's columns directly.
  virtual void normalise(const Agents& /*agents*/) const {}

  virtual void means(const Agents& agents, double* means) const = 0;
  virtual void variances(const Agents& agents, Columns belief, double* variances) const = 0;
  /// One draw from each belief.
  virtual void sample(const Agents& agents, const RandomKey& key, double* draws) const = 0;

  /// Moves the means, and keeps alpha + beta, the rate or the sd. Not for grids.
  virtual void set_means(const Agents& agents, const double* means) const = 0;
};

}  // namespace credence
