// What every family offers the engine besides the public interface: the same formulas, in fewer
// passes over the beliefs.
#pragma once

#include <credence/family.hpp>

namespace credence {

/// Heads and flips in one column. It adds up in half the time, exactly while flips < `limit`.
struct PackedEvidence {
  static constexpr double limit = 0x1p26, per_flip = 2 * limit;
  const double* both = nullptr;

  static double pack(double heads, double flips) { return heads + flips * per_flip; }
  std::array<double, 2> at(std::size_t i) const {
    const double flips = std::floor(both[i] / per_flip);
    return {both[i] - flips * per_flip, flips};
  }
};

/// Means for agents to adopt.
struct NewMeans {
  const double* means;
  const double* takers = nullptr;  // 0 for an agent who keeps every bit instead; null if none does
};

/// How far beliefs go back towards their priors.
struct Fading {
  const double* shares;
  Columns priors;
};

class FamilyKernels : public Family {
 public:
  /// There is no other kind of family.
  static const FamilyKernels& of(const Agents& agents) {
    return static_cast<const FamilyKernels&>(agents.family());
  }

  /// The names under which the belief's columns can be recorded, if they can.
  std::vector<std::string> column_names;

  virtual void learn_packed(const Agents& agents, PackedEvidence evidence) const = 0;
  /// Bayes' rule, and then `means`.
  virtual void learn_and_tell(const Agents& agents, const Evidence& evidence, double* told) const {
    learn(agents, evidence);
    means(agents, told);
  }
  /// Like `set_means`, and so not for grids.
  virtual void adopt(const Agents& agents, NewMeans means) const { set_means(agents, means.means); }
  virtual void adopt_learn_and_tell(const Agents& agents, NewMeans means, const Evidence& evidence,
                                    double* told) const {
    adopt(agents, means);
    learn_and_tell(agents, evidence, told);
  }
  virtual void forget(const Agents& agents, Fading fading) const = 0;
  virtual void adopt_forget_learn_and_tell(const Agents& agents, NewMeans means, Fading fading,
                                           const Evidence& evidence, double* told) const {
    adopt(agents, means);
    forget(agents, fading);
    learn_and_tell(agents, evidence, told);
  }

  /// A number that rises with the mean and may be cheaper, for comparisons with a fixed mean.
  virtual void scores(const Agents& agents, double* scores) const { means(agents, scores); }
  virtual double score_of(double mean) const { return mean; }
};

}  // namespace credence
