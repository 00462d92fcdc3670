#include "model/truth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/choice.hpp>

#include "model/promises.hpp"
#include "model/worlds/nature.hpp"

namespace credence {
namespace {

// A truth midway between two hypotheses is taken as a little nearer to each in turn, since rounding
// should not decide between 0.4 and 0.6 for 0.5.
double nearest_hypothesis(const std::vector<double>& hypotheses, double truth, double lean) {
  const auto distance = [=](double x) { return std::abs(x - truth) + lean * (x - truth); };
  return double(1 + (std::ranges::min_element(hypotheses, {}, distance) - hypotheses.begin()));
}

bool holds(const Family& family, double truth) {
  return std::ranges::any_of(family.hypotheses, [=](double hypothesis) {
    return math::at_most(hypothesis, truth) && math::at_most(truth, hypothesis);
  });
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
  is_on_grid_ = holds(*setup.family, first_value_);
  const auto* nature = promised<Nature>(world);
  if (nature && !nature->moving().empty()) follow(setup, *nature);
}

void Truth::follow(Setup& setup, const Nature& nature) {
  mover_ = nature.mover();
  path = nature.path();
  state = nature.state;
  moving = nature.moving();
  std::vector<std::vector<double>> by_state;
  for (const std::vector<double>& arms : nature.states()) {
    by_state.push_back(columns_for(arms, setup.world->known, setup.family->hypotheses));
    is_on_grid_ &= !nature.drift && holds(*setup.family, by_state.back()[value]);
  }
  Assembly::of(setup).decide(fmt::format("known {}", setup.world->known));
  const auto run = [&nature, by_state, field = field_,
                    first =
                        setup.parameter(AgentValue::constant(first_value_))](const Agents& row) {
    const Columns truth = row[field];
    const double* stated = row[first];
    if (nature.state) {
      const double* states = row[*nature.state][0];
      for (std::size_t i = 0; i < row.size(); ++i) {
        const std::vector<double>& columns = by_state[std::size_t(states[i])];
        for (std::size_t c = 0; c < truth.count; ++c) truth[c][i] = columns[c];
      }
      stated = truth[value];
    }
    if (!nature.drift) return;
    row.each([truth, stated, moved = row[*nature.drift][0]](std::size_t i) {
      truth[value][i] = truth[best_payoff][i] = truth[first_arm][i] = stated[i] + moved[i];
    });
  };
  finding = {{.name = "find the truth",
              .reads = path,
              .writes = {field_},
              .order = Stage::Order::once_a_step,
              .run = run}};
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

void Truth::mark_choices(const Agents& agents, const double* chosen, const double* known,
                         double* marks) const {
  const Columns truth = agents[field_];
  const double* best = truth[best_payoff];
  agents.each([=](std::size_t i) {
    marks[i] = math::only_if(chosen[i] == Choice::known, known[i] == best[i] ? 1 : -1);
  });
  for (std::size_t c = first_arm; c < truth.count; ++c) {
    agents.each([=, payoff = truth[c], arm = double(c - first_arm)](std::size_t i) {
      marks[i] = math::select(chosen[i] == arm, payoff[i] == best[i] ? 1 : -1, marks[i]);
    });
  }
}

}  // namespace credence
