// A belief as weights on a grid: fitted to a density, or on the user's own hypotheses.
#pragma once

#include <functional>

#include "infer/target.hpp"

namespace credence::infer {

struct Atom {
  Point point;
  double credence;
};

class Grid {
 public:
  using Function = std::function<double(const Point&)>;

  virtual ~Grid() = default;

  /// In ascending order.
  const std::vector<Atom>& atoms() const { return atoms_; }
  double mean() const { return mean_; }
  double sd() const { return sd_; }

  /// P(parameter < x).
  virtual double below(double x) const = 0;
  virtual double quantile(double chance) const = 0;
  /// The expectation of a monotonic function with values from 0 to 1.
  virtual double expect(const Function& function) const = 0;
  /// The expectation of 1 / parameter, for a rate. It may be infinite.
  virtual double mean_inverse() const = 0;
  /// P(this parameter > that of `other`), which started from the same prior.
  virtual double exceeds(const Grid& other) const = 0;
  /// A coarser grid of about `count` atoms or fewer.
  virtual std::vector<Atom> thinned(std::size_t count) const = 0;

 protected:
  /// Normalises the weights. `shifts` are the values less `origin`.
  void set_atoms(std::vector<Atom> atoms, double origin, const std::vector<double>& shifts);

 private:
  std::vector<Atom> atoms_;
  double mean_ = 0, sd_ = 0;
};

/// Evenly spaced in the target's positions, so it follows the posterior however sharp that is.
std::unique_ptr<Grid> fit_grid(const Target& target);

/// Hypotheses in any order, with credences that add up to 1.
std::unique_ptr<Grid> list_grid(const std::vector<double>& hypotheses,
                                const std::vector<double>& credences);

/// The credences in the listed hypotheses of a problem, as observations come in.
class Credences {
 public:
  explicit Credences(const Problem& problem) : problem_(problem) {}

  void observe(double observed, double size);
  /// In the order listed.
  std::vector<double> now() const;

 private:
  const Problem& problem_;
  std::optional<double> origin_;  // measurements are taken from the first, to keep their digits
  EvidenceSum evidence_;
};

}  // namespace credence::infer
