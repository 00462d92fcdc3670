// Who is right, how a replicate has turned out, and whether it can stop.
#pragma once

#include <credence/rule.hpp>
#include <credence/world.hpp>

namespace credence {

class Bandit;
class Grid;

enum class Outcome : std::uint8_t { undecided, correct, wrong, polarized };

/// What the judge finds for each agent of a tile.
struct Verdicts {
  const double* means;   // about the best arm
  const double* camps;   // see `standing_camp`
  const double* views;   // agents agree on an error if these are close
  const double* active;  // positive if the agent may still experiment
};

/// The verdicts of one replicate, summed over its population.
struct Tally {
  double agents = 0, right = 0, astray = 0;
  double range_of_views = 0;
  double active = 0, active_astray = 0;  // among all agents, counted or not
  double open = 0, barred = 0;           // see `Rule::count_links`
};

class Judge {
 public:
  Judge(Setup& setup, const Rule& rule);

  bool stops() const { return stop_; }
  double tolerance() const { return tolerance_; }

  /// Writes each agent's mean and camp to the columns given.
  Verdicts assess(const Agents& agents, double* means, double* camps) const;
  Outcome outcome(const Tally& tally) const;
  /// Whether nothing would change the outcome any more.
  bool is_final(const Tally& tally) const;

 private:
  const double* assess_belief(const Agents& agents, double* means, double* camps) const;

  const World& world_;
  const Bandit* bandit_;
  const Grid* grid_;
  bool locks_for_good_;
  double tolerance_ = 0;
  double threshold_ = 0;
  Pair true_hypotheses_{};  // indices; two differ if the truth is midway between them
  bool stop_ = false;
};

}  // namespace credence
