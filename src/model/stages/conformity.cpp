// An option gains k × (sources on it − sources not on it), and only differences between options
// matter. So a message has a *vote* for each option but the last: 1 from an agent on that option,
// -1 from one on the last, and else 0. The option gains 2k × the sum of its votes, and the last
// gains nothing.
#include "model/stages/conformity.hpp"

#include <credence/world.hpp>

namespace credence {

std::unique_ptr<Choice> Conformity::add_to(Assembly& setup, std::unique_ptr<Choice> rule) {
  if (rule->hears_sources || !anyone_sets(setup, "choice.conformity")) return rule;
  return std::make_unique<Conformity>(setup, std::move(rule));
}

Conformity::Conformity(Assembly& setup, std::unique_ptr<Choice> rule)
    : rule_(std::move(rule)),
      strength_(setup.parameter("choice.conformity", {-1e100, 1e100}, 0)),
      choices_(setup.choices()),
      arms_(setup.world->arms()),
      has_known_(setup.world->known > -infinity) {
  const Setting& order = setup.settings.get("choice.order", "sequential");
  is_sequential_ = order.choice({"sequential", "simultaneous"}) == "sequential";
  hears_sources = true;
  exploration = rule_->exploration;
  setup.registry.fields[choices_.index].saved = true;
  preferred = choices_;
  if (const auto* wilful = promised<Wilful>(*rule_)) {
    preferred = wilful->preferred;
  } else if (exploration) {
    preferred = setup.field({.name = "preferred", .saved = true, .start = {not_yet}});
  }
}

void Conformity::vote(const Agents& agents, Columns votes) const {
  const double last = has_known_ ? known : double(arms_ - 1);
  for (std::size_t a = 0; a < votes.count; ++a) {
    agents.each([=, arm = double(a), chosen = agents[choices_][0]](std::size_t i) {
      votes[a][i] = (chosen[i] == arm ? 1.0 : 0.0) - (chosen[i] == last ? 1.0 : 0.0);
    });
  }
}

void Conformity::add_votes(const Agents& agents, const Inbox& inbox, Columns values) const {
  const Columns sums = inbox.sum();
  for (std::size_t a = 0; a < sums.count; ++a) {
    agents.each([value = values[a], sum = sums[a], own = inbox.own()[a],
                 strength = agents[strength_]](std::size_t i) {
      value[i] += 2 * strength[i] * (sum[i] - own[i]);
    });
  }
}

// Whatever needs no sources is done first, and on whole tiles even in a sequential order.
Stages Conformity::stages(Setup& setup, const KnownOption& known_option,
                          const std::vector<Field>& state,
                          const std::optional<Weighing>& up) const {
  const Field values = setup.field({.name = "values of the options", .columns = arms_ + 1});
  const Field votes = setup.field({.name = "votes", .columns = has_known_ ? arms_ : arms_ - 1});
  const Field whims = setup.field({.name = "options to explore"});
  const auto prepare = [=, this, payoff = known_option.payoff](const Agents& agents) {
    agents.copy(agents[payoff], agents[values][arms_]);
    appraise(agents, agents[values]);
    vote(agents, agents[votes]);
    if (exploration) agents.fill(agents[whims][0], not_yet);
  };
  const auto conform = [=, this, key = RandomKey(setup.seed, Purpose::tie)](const Agents& agents) {
    const Inbox inbox(agents, votes, up);
    double *chosen = agents[choices_][0], *wanted = agents[preferred][0];
    if (agents.step() > 1) add_votes(agents, inbox, agents[values]);
    take_highest(agents, agents[values], key, wanted);
    if (exploration) {
      agents.each([=, whim = agents[whims][0]](std::size_t i) {
        chosen[i] = math::select(whim[i] == not_yet, wanted[i], whim[i]);
      });
    } else {
      agents.copy(wanted, chosen);
    }
    if (is_sequential_) vote(agents, inbox.own());
  };
  const std::vector<Field> own_fields(state.begin() + 1, state.end());
  Stages stages{{.name = "appraise and vote",
                 .reads = state + std::vector{choices_},
                 .writes = own_fields + std::vector{values, votes, whims},
                 .run = prepare}};
  if (exploration) stages.push_back(exploring(setup, *exploration, whims));
  stages.push_back({.name = "conform",
                    .reads = {values, whims},
                    .writes = {choices_, preferred},
                    .hears = {votes},
                    .order = is_sequential_ ? Stage::Order::by_agent : Stage::Order::any,
                    .run = conform});
  if (up) stages.back().reads = stages.back().reads + std::vector{up->shares, up->totals};
  return stages;
}

}  // namespace credence
