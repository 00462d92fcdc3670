#include "model/stages/choosing.hpp"

#include <credence/world.hpp>

#include "model/assembly.hpp"
#include "model/families/family_kernels.hpp"
#include "model/formulas/link_columns.hpp"
#include "model/promises.hpp"

namespace credence {
namespace {

double least_tie_with(double best) { return best - math::tie * math::min(std::abs(best), 1e300); }

// The least value that ties with the best arm's.
const double* tying_values(const Agents& agents, Columns by_arm) {
  double* least = agents.scratch()[0];
  const double* best = by_arm[0];
  for (std::size_t arm = 1; arm < by_arm.count; ++arm) {
    agents.each([=, own = by_arm[arm]](std::size_t i) { least[i] = math::max(best[i], own[i]); });
    best = least;
  }
  agents.each([=](std::size_t i) { least[i] = least_tie_with(best[i]); });
  return least;
}

void break_ties(const Agents& agents, Columns by_arm, const double* least, const RandomKey& key,
                double* chosen) {
  for (std::size_t i = 0; i < agents.size(); ++i) {
    std::size_t tied = 0;
    for (std::size_t arm = 0; arm < by_arm.count; ++arm) tied += by_arm[arm][i] >= least[i] ? 1 : 0;
    if (tied < 2 || chosen[i] == Choice::known) continue;
    std::size_t skipped = agents.stream(i, key).below(tied), arm = 0;
    while (!(by_arm[arm][i] >= least[i]) || skipped-- > 0) ++arm;
    chosen[i] = double(arm);
  }
}

// Most bandits have one or two arms, which take one pass. Returns false if some agent's arms tie.
bool take_higher(const Agents& agents, Columns values, double* chosen) {
  const std::size_t arms = values.count - 1;
  const bool tied = vectorize_any(
      agents.size(),
      [chosen, first = values[0], last = values[arms - 1], known = values[arms]](std::size_t i) {
        const double least = least_tie_with(math::max(first[i], last[i]));
        chosen[i] = math::select(known[i] < least, first[i] < least ? 1 : 0, Choice::known);
        return math::min(first[i], last[i]) >= least;
      });
  return arms == 1 || !tied;
}

Stage choose_highest(Setup& setup, const Choice& choice, const KnownOption& known,
                     const std::vector<Field>& state, const std::vector<Field>& heard,
                     const std::optional<Weighing>& up) {
  const auto run = [&choice, heard, up, payoff = known.payoff, choices = setup.choices(),
                    options = setup.world->arms() + 1,
                    key = RandomKey(setup.seed, Purpose::tie)](const Agents& agents) {
    const Columns values = agents.scratch(options);
    agents.copy(agents[payoff], values[options - 1]);
    choice.appraise(agents, values);
    for (const Field latest : heard) choice.heed(agents, Inbox(agents, latest, up), values);
    take_highest(agents, values, key, agents[choices][0]);
  };
  std::vector<Field> writes = state;
  writes[0] = setup.choices();  // in place of the belief
  const std::vector<Field> reads = heard.empty() ? state : state + fields_of(up);
  return {.name = "choose", .reads = reads, .writes = writes, .hears = heard, .run = run};
}

// With one arm, a greedy agent only asks whether it beats the known option.
Stage choose_or_settle(Setup& setup, const KnownOption& known, const std::vector<Field>& state) {
  const auto run = [bar = known.score, choices = setup.choices()](const Agents& agents) {
    double* chosen = agents[choices][0];
    FamilyKernels::of(agents).scores(agents, chosen);
    agents.each([chosen, bar = agents[bar]](std::size_t i) {
      chosen[i] = math::only_if(!(chosen[i] > bar[i]), Choice::known);
    });
  };
  return {.name = "choose", .reads = state, .writes = {setup.choices()}, .run = run};
}

}  // namespace

void take_highest(const Agents& agents, Columns values, const RandomKey& key, double* chosen) {
  const Columns by_arm = values.slice(0, values.count - 1);
  if (by_arm.count <= 2 && take_higher(agents, values, chosen)) return;
  const double *least = tying_values(agents, by_arm), *known = values[by_arm.count];
  agents.fill(chosen, Choice::known);
  bool tied = false;
  for (std::size_t a = 0; a < by_arm.count; ++a) {
    tied |= vectorize_any(agents.size(), [=, own = by_arm[a], arm = double(a)](std::size_t i) {
      const bool is_best = math::only_if(own[i] >= least[i], known[i] < least[i] ? 1 : 0) > 0;
      const double earlier = chosen[i];
      chosen[i] = math::select(is_best, arm, earlier);
      return math::select(is_best, earlier, Choice::known) >= 0;
    });
  }
  if (tied) break_ties(agents, by_arm, least, key, chosen);
}

Stage exploring(Setup& setup, Parameter chance, Field choices) {
  const auto arms = double(setup.world->arms());
  const double options = arms + (setup.world->known > -infinity ? 1 : 0);
  const auto run = [=, key = RandomKey(setup.seed, Purpose::exploration)](const Agents& agents) {
    agents.each([=, uniforms = agents.uniforms(key), epsilon = agents[chance],
                 chosen = agents[choices][0]](std::size_t i) {
      // Given that it is below epsilon, the same draw is uniform up to there.
      const double option = math::min(std::floor(uniforms[i] / epsilon[i] * options), options - 1);
      const double explored = math::select(option < arms, option, Choice::known);
      chosen[i] = math::select(uniforms[i] < epsilon[i], explored, chosen[i]);
    });
  };
  return {.name = "explore", .reads = {choices}, .writes = {choices}, .run = run};
}

KnownOption::KnownOption(Setup& setup)
    : payoff(setup.parameter(AgentValue::constant(setup.world->known))),
      score(
          setup.parameter(AgentValue::constant(score_to_beat(*setup.family, setup.world->known)))) {
  Assembly::of(setup).decide(setup.world->known > -infinity ? "a known option" : "no known option");
}

double KnownOption::score_to_beat(const Family& family, double payoff) {
  if (payoff == -infinity) return payoff;
  return static_cast<const FamilyKernels&>(family).score_of(payoff + math::tie * std::abs(payoff));
}

Stages choosing_stages(Setup& setup, const Choice& choice, const KnownOption& known,
                       const std::vector<Field>& state, const std::optional<Weighing>& up) {
  const Field choices = setup.choices();
  Stages stages;
  std::vector<Field> heard;
  if (choice.hears_sources) {
    Assembly::of(setup).registry.fields[choices.index].saved = true;
    heard = {setup.field({.name = "latest choices"})};
    const auto announce = [choices, latest = heard[0]](const Agents& agents) {
      agents.copy(agents[choices], agents[latest]);
    };
    stages.push_back({.name = "announce", .reads = {choices}, .writes = heard, .run = announce});
  }
  const bool only_compares = promised<Greedy>(choice) && setup.world->arms() == 1 && heard.empty();
  stages.push_back(only_compares ? choose_or_settle(setup, known, state)
                                 : choose_highest(setup, choice, known, state, heard, up));
  if (const auto* wilful = promised<Wilful>(choice)) {
    const auto keep = [choices, preferred = wilful->preferred](const Agents& agents) {
      agents.copy(agents[choices], agents[preferred]);
    };
    stages.push_back({.name = "keep the choice",
                      .reads = {choices},
                      .writes = {wilful->preferred},
                      .run = keep});
  }
  if (choice.exploration) stages.push_back(exploring(setup, *choice.exploration, choices));
  return stages;
}

}  // namespace credence
