#include "model/outcome.hpp"

#include <algorithm>

#include "model/families/grid.hpp"
#include "model/worlds/bandit.hpp"

namespace credence {
namespace {

// A truth midway between two hypotheses is taken as a little nearer to each in turn, since rounding
// should not decide between 0.4 and 0.6 for 0.5.
Pair nearest_hypotheses(const std::vector<double>& hypotheses, double truth) {
  const auto nearest = [&](double lean) {
    const auto distance = [=](double x) { return std::abs(x - truth) + lean * (x - truth); };
    return double(std::ranges::min_element(hypotheses, {}, distance) - hypotheses.begin());
  };
  return {nearest(-1e-9), nearest(1e-9)};
}

}  // namespace

Judge::Judge(Setup& setup, const Rule& rule)
    : world_(*setup.world),
      bandit_(dynamic_cast<const Bandit*>(setup.world)),
      grid_(dynamic_cast<const Grid*>(setup.family)),
      locks_for_good_(rule.polarizes_for_good) {
  Settings& settings = setup.settings;
  if (grid_) {
    threshold_ = settings.get("outcome.threshold", 0.99).number({0.5, 1, false, true});
    true_hypotheses_ = nearest_hypotheses(grid_->hypotheses, world_.truth);
  } else if (!bandit_ || rule.polarizes) {
    tolerance_ = settings.get("outcome.tolerance", 0.01).number(Range::non_negative());
  }
  const Setting& stop = settings.get("outcome.stop", false);
  stop_ = stop.flag();
  if (stop_ && bandit_ && !grid_) {
    stop.fail(
        "cannot be true for a bandit with beta beliefs, whose agreement often passes; run a fixed "
        "number of steps, or use belief.family = \"grid\"");
  }
}

// Judges the belief alone, whatever it makes the agent choose. Returns the views.
const double* Judge::assess_belief(const Agents& agents, double* means, double* camps) const {
  if (!grid_) {
    agents.family().means(agents, means);
    agents.each([=, truth = world_.truth, tolerance = tolerance_](std::size_t i) {
      camps[i] = std::abs(means[i] - truth) <= tolerance ? 1 : 0;
    });
    return means;
  }
  const double* sums = grid_->weigh(agents, means);
  double* favourites = agents.scratch()[0];
  grid_->favourites(agents, favourites);
  agents.each([=, truth = true_hypotheses_, threshold = threshold_](std::size_t i) {
    const double miss = (favourites[i] - truth[0]) * (favourites[i] - truth[1]);
    const double camp = miss == 0 ? 1 : -1;
    camps[i] = threshold * sums[i] < 1 ? camp : 0;
  });
  return favourites;
}

Verdicts Judge::assess(const Agents& agents, double* means, double* camps) const {
  if (!bandit_) return {means, camps, assess_belief(agents, means, camps), agents[world_.size]};
  double *sure = agents.scratch()[0], *active = agents.scratch()[0];
  std::vector<const double*> by_arm(world_.arms, means);
  for (std::size_t arm = 0; arm < world_.arms; ++arm) {
    if (arm == world_.best_arm) continue;
    double* other = agents.scratch()[0];
    agents.family().means(agents.arm(arm), other);
    by_arm[arm] = other;
  }
  assess_belief(agents.arm(world_.best_arm), means, sure);
  bandit_->judge(agents, by_arm, camps, active);
  if (grid_ && !bandit_->known_is_best()) {
    agents.each([=](std::size_t i) { camps[i] = math::min(camps[i], math::max(sure[i], 0)); });
  }
  return {means, camps, means, active};
}

Outcome Judge::outcome(const Tally& tally) const {
  if (tally.right == tally.agents) return Outcome::correct;
  const bool all_astray = tally.astray == tally.agents;
  const bool agree = tally.range_of_views <= tolerance_;
  if (bandit_ ? all_astray : agree && (all_astray || !grid_)) return Outcome::wrong;
  const bool divided = !locks_for_good_ || tally.right > 0;
  return divided && tally.barred > 0 && tally.open == 0 ? Outcome::polarized : Outcome::undecided;
}

bool Judge::is_final(const Tally& tally) const {
  const Outcome now = outcome(tally);
  if (now == Outcome::correct || now == Outcome::undecided) return now == Outcome::correct;
  // Whoever still experiments may yet find the truth alone, however little it trusts the others.
  const bool locked = now == Outcome::polarized && locks_for_good_ && tally.active_astray == 0;
  return tally.active == 0 || locked;
}

}  // namespace credence
