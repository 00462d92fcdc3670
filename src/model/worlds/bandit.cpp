#include "model/worlds/bandit.hpp"

#include "model/worlds/worlds.hpp"

namespace credence {

Bandit::Bandit(Assembly& setup)
    : Nature(setup, "world.arms", Range::probability()),
      choices_(setup.choices()),
      sampler_(setup, false, read_flips(setup), *this) {
  size = sampler_.size();
  give_arms(setup, *this, first_state(), Range::probability());
}

void Bandit::observe(const Agents& agents, std::span<Evidence> by_arm) const {
  const double* chosen = agents[choices_][0];
  share_out(agents, chosen, {sampler_.draw(agents, chosen), agents[size]}, by_arm);
}

void give_arms(Assembly& setup, World& world, std::vector<double> payoffs, const Range& range) {
  world.payoffs = std::move(payoffs);
  if (const Setting* given = setup.settings.find("world.known")) world.known = given->number(range);
  setup.may_differ_by_lane("world.known");
}

void share_out(const Agents& agents, const double* chosen, Evidence seen,
               std::span<Evidence> by_arm) {
  for (std::size_t a = 0; a < by_arm.size(); ++a) {
    const Columns own = agents.scratch(2);
    agents.each([=, arm = double(a)](std::size_t i) {
      own[0][i] = math::only_if(chosen[i] == arm, seen.total[i]);
      own[1][i] = math::only_if(chosen[i] == arm, seen.size[i]);
    });
    by_arm[a] = {own[0], own[1]};
  }
}

}  // namespace credence
