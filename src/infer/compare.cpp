// Two data sets against each other.
#include "infer/inference.hpp"
#include "infer/special.hpp"

namespace credence::infer {
namespace {

// P(a has the next event | a tie other than 0-0). A tie says that the two rates are alike.
double first_after_scoring_tie(const std::vector<Atom>& a, const std::vector<Atom>& b,
                               double exposure) {
  double ties = 0, firsts = 0;
  for (const Atom& ours : a) {
    for (const Atom& theirs : b) {
      const double x = ours.point.value, y = theirs.point.value;
      const double tie =
          ours.credence * theirs.credence * poisson_scoring_tie(x * exposure, y * exposure);
      ties += tie;
      if (tie > 0) firsts += tie * x / (x + y);
    }
  }
  return ties > 0 ? firsts / ties : 0.5;
}

// P(such a tie, and then a has the next event), on ever finer grids until it settles.
double wins_after_scoring_tie(const Grid& a, const Grid& b, double exposure, double tie) {
  double chance = infinity;
  for (std::size_t atoms = 24; atoms < 2000; atoms *= 2) {
    const double before = chance;
    chance = tie * first_after_scoring_tie(a.thinned(atoms), b.thinned(atoms), exposure);
    if (std::abs(chance - before) < 1e-8) break;
  }
  return chance;
}

}  // namespace

Comparison compare(const std::vector<Fit>& fits, std::size_t a, std::size_t b,
                   const Experiment& experiment) {
  const Fit &ours = fits[a], &theirs = fits[b];
  const auto [lose, tie] = race(ours.predictive.cdf, theirs.predictive.cdf);
  const double win = math::max(0, 1 - lose - tie);
  Comparison result{a, b, ours.belief.grid->exceeds(*theirs.belief.grid), win, tie, lose};
  if (!ours.wait || !theirs.wait) return result;

  result.first_event = race(ours.wait->log_cdf, theirs.wait->log_cdf).first;
  // After 0-0, overtime goes to the first event of all, which came after the exposure.
  const double after_blank = race(ours.wait->log_cdf, theirs.wait->log_cdf, true).first;
  const double scoring_tie = math::max(0, tie - ours.predictive.cdf(0) * theirs.predictive.cdf(0));
  result.win_with_overtime =
      math::min(1, win + after_blank +
                       wins_after_scoring_tie(*ours.belief.grid, *theirs.belief.grid,
                                              experiment.size, scoring_tie));
  return result;
}

}  // namespace credence::infer
