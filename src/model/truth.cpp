#include "model/truth.hpp"

#include <algorithm>

namespace credence {
namespace {

// A truth midway between two hypotheses is taken as a little nearer to each in turn, since rounding
// should not decide between 0.4 and 0.6 for 0.5.
double nearest_hypothesis(const std::vector<double>& hypotheses, double truth, double lean) {
  const auto distance = [=](double x) { return std::abs(x - truth) + lean * (x - truth); };
  return double(1 + (std::ranges::min_element(hypotheses, {}, distance) - hypotheses.begin()));
}

}  // namespace

Truth::Truth(Setup& setup) {
  const World& world = *setup.world;
  const std::vector<double> start =
      columns_for(world.is_bandit() ? world.payoffs : std::vector{world.truth}, world.known,
                  setup.family->hypotheses);
  field_ = setup.field(
      {.name = "truth", .scope = Scope::replicate, .columns = start.size(), .start = start});
  first_value_ = start[value];
}

std::vector<double> Truth::columns_for(const std::vector<double>& arms, double known,
                                       const std::vector<double>& hypotheses) {
  const auto best = std::ranges::max_element(arms);
  std::vector<double> columns{*best, double(best - arms.begin()), math::max(*best, known),
                              nearest_hypothesis(hypotheses, *best, 1e-9),
                              nearest_hypothesis(hypotheses, *best, -1e-9)};
  columns.insert(columns.end(), arms.begin(), arms.end());
  return columns;
}

}  // namespace credence
