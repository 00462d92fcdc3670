#include "model/judge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/assembly.hpp"
#include "model/families/grid.hpp"
#include "model/mixed_rules.hpp"
#include "model/promises.hpp"

namespace credence {
namespace {

constexpr Range thresholds{.low = 0.5, .high = 1, .open_high = true};
constexpr double default_threshold = 0.99;

// Two camps keep their number when the resolution is halved. One wide bell nearly doubles it.
bool forms_camps(const Tally& tally) {
  return math::at_most(1.2, tally.clusters) &&
         math::at_most(tally.finer_clusters, 1.25 * tally.clusters);
}

bool is_wilful(const Choice* choice) { return choice && promised<Wilful>(*choice); }

}  // namespace

Judge::Judge(Setup& setup, const Truth& truth, const Rule& rule, const Choice* choice,
             const KnownOption& known)
    : world_(*setup.world),
      grid_(dynamic_cast<const Grid*>(setup.family)),
      choice_(choice),
      truth_(truth),
      known_(known) {
  read_criterion(setup);
  read_resolution(setup, rule);
  cuts_off_ = promised<Polarizing>(rule) && asks_for_credence();
  Assembly& assembly = Assembly::of(setup);
  assembly.may_differ_by_lane("outcome.tolerance");
  assembly.may_differ_by_lane("outcome.resolution");
  assembly.decide(fmt::format("judged by {}, clusters {}", int(by_), resolution_.has_value()));
}

// A key is asked for only where it can act, so that one which never does is refused as unused.
void Judge::read_criterion(Setup& setup) {
  Settings& settings = setup.settings;
  const bool is_list = grid_ && settings.get("belief.hypotheses").is_list();
  const bool can_be_sure =
      grid_ && !is_wilful(choice_) && (world_.is_bandit() || truth_.is_on_grid());
  const bool has_tolerance = !world_.is_bandit() && settings.peek("outcome.tolerance");
  if (can_be_sure && is_list && !has_tolerance) {
    threshold_ = settings.get("outcome.threshold", default_threshold).number(thresholds);
  } else if (const Setting* stated = can_be_sure ? settings.find("outcome.threshold") : nullptr) {
    threshold_ = stated->number(thresholds);
  }
  if (world_.is_bandit() || threshold_) {
    by_ = world_.is_bandit() ? By::choice : By::credence;
  } else if (const Setting* tolerance = settings.find("outcome.tolerance")) {
    by_ = By::tolerance;
    tolerance_ = tolerance->number(Range::non_negative());
    tolerances_ = setup.parameter(AgentValue::constant(tolerance_));
  }
}

void Judge::read_resolution(Setup& setup, const Rule& rule) {
  if (const Setting* stated = setup.settings.find("outcome.resolution")) {
    resolution_ = stated->number(Range::non_negative());
  } else if (setup.settings.asked().contains("social.confidence") && !promised<Mix>(rule)) {
    resolution_ =
        Assembly::of(setup).reader.mean_of("social.confidence", Range::non_negative()) / 2;
  }
}

void Judge::assess_credence(const Agents& agents, double threshold, double* standings) const {
  truth_.about_best_arm(agents, standings, [&](const Agents& of_arm, double* convictions) {
    grid_->convictions(of_arm, threshold, convictions);
  });
  const Columns truth = agents[truth_.field()];
  agents.each([standings, low = truth[Truth::nearest_low],
               high = truth[Truth::nearest_high]](std::size_t i) {
    const double conviction = standings[i], miss = (conviction - low[i]) * (conviction - high[i]);
    standings[i] = miss == 0 ? 1 : -conviction;
  });
}

const double* Judge::assess(const Agents& agents, double* standings) const {
  if (is_wilful(choice_)) {
    truth_.mark_choices(agents, agents[promised<Wilful>(*choice_)->preferred][0],
                        agents[known_.payoff], standings);
  } else if (by_ == By::choice) {
    return assess_choices(agents, standings);
  }
  if (by_ == By::credence) assess_credence(agents, threshold(), standings);
  if (by_ == By::tolerance) {
    agents.family().means(agents, standings);
    agents.each([standings, truth = agents[truth_.field()][Truth::value],
                 tolerance = agents[tolerances_]](std::size_t i) {
      const double reach = math::with_ties(tolerance[i], truth[i]);
      standings[i] = std::abs(standings[i] - truth[i]) <= reach ? 1 : 0;
    });
  }
  return agents[world_.size];
}

// `preferences` gets 1 where the arms that look best are all best options, -1 where none is, and 0
// where a tie leaves that to chance. `settles` gets 1 where the known option looks no worse.
void Judge::compare_options(const Agents& agents, double* preferences, double* settles) const {
  const Columns truth = agents[truth_.field()], room = agents.scratch(3);
  double *good = room[0], *bad = room[1], *means = room[2];
  agents.each([=](std::size_t i) { good[i] = bad[i] = -1e300; });
  for (std::size_t arm = 0; arm < world_.arms(); ++arm) {
    agents.family().means(agents.arm(arm), means);
    agents.each([=, payoff = truth[Truth::first_arm + arm],
                 best = truth[Truth::best_payoff]](std::size_t i) {
      good[i] = math::max(good[i], math::select(payoff[i] == best[i], means[i], -1e300));
      bad[i] = math::max(bad[i], math::select(payoff[i] == best[i], -1e300, means[i]));
    });
  }
  agents.each([=, known = agents[known_.payoff]](std::size_t i) {
    const double best = math::max(good[i], bad[i]), least = best - math::tie * std::abs(best);
    preferences[i] = (good[i] >= least ? 1.0 : 0.0) - (bad[i] >= least ? 1.0 : 0.0);
    settles[i] = known[i] >= least ? 1 : 0;
  });
}

const double* Judge::assess_choices(const Agents& agents, double* standings) const {
  const Columns truth = agents[truth_.field()], room = agents.scratch(3);
  double *sure = room[0], *active = room[1], *scores = room[2];
  threshold_ ? assess_credence(agents, *threshold_, sure) : agents.fill(sure, 1);
  const auto conclude = [&](auto preference, auto settles) {
    agents.each([=, flips = agents[world_.size], payoff = agents[known_.payoff],
                 best = truth[Truth::best_payoff]](std::size_t i) {
      const bool known_is_best = payoff[i] == best[i];
      const double convinced = math::select(known_is_best, 1, math::max(sure[i], 0));
      const double of_arms = math::min(preference(i), convinced);
      standings[i] = math::select(settles(i), known_is_best ? 1 : -1, of_arms);
      active[i] = math::only_if(!settles(i), flips[i]);
    });
  };
  if (world_.arms() == 1) {
    FamilyKernels::of(agents).scores(agents, scores);
    conclude([own = truth[Truth::value], best = truth[Truth::best_payoff]](
                 std::size_t i) { return own[i] == best[i] ? 1.0 : -1.0; },
             [scores, bar = agents[known_.score]](std::size_t i) { return !(scores[i] > bar[i]); });
  } else {
    double *preferences = scores, *settles = agents.scratch()[0];
    compare_options(agents, preferences, settles);
    conclude([=](std::size_t i) { return preferences[i]; },
             [=](std::size_t i) { return settles[i] > 0; });
  }
  if (!promised<Greedy>(*choice_)) return agents[world_.size];
  if (!choice_->exploration) return active;
  agents.each([active, flips = agents[world_.size], chance = agents[*choice_->exploration]](
                  std::size_t i) { active[i] += flips[i] * chance[i]; });
  return active;
}

Outcome Judge::outcome(const Tally& tally) const {
  if (tally.agents == 0) return Outcome::none;
  if (by_ != By::nobody && tally.right == tally.agents) return Outcome::correct;
  const bool in_two_camps = tally.right > 0 && tally.right + tally.astray == tally.agents;
  if (cuts_off_ ? in_two_camps && !tally.swayed : forms_camps(tally)) return Outcome::polarized;
  if (by_ == By::nobody || by_ == By::tolerance) return Outcome::none;
  return tally.astray_alike ? Outcome::wrong : Outcome::undecided;
}

std::vector<std::string> Judge::verdicts() const {
  const bool in_full = by_ == By::credence || by_ == By::choice;
  std::vector<std::string> verdicts;
  if (by_ != By::nobody) verdicts.emplace_back("correct");
  if (in_full) verdicts.emplace_back("wrong");
  if (cuts_off_ || resolution_) verdicts.emplace_back("polarized");
  if (in_full) verdicts.emplace_back("undecided");
  return verdicts;
}

std::string Judge::criterion() const {
  std::string text =
      "Nobody is judged, since no outcome.tolerance says how near the truth is right";
  if (by_ != By::nobody) text = "A replicate is correct if every agent ";
  if (by_ == By::tolerance) text += fmt::format("has a mean within {} of the truth", tolerance_);
  if (by_ == By::choice)
    text += is_wilful(choice_) ? "last chose a best option" : "prefers a best option";
  if (by_ == By::choice && threshold_) text += " and ";
  if (threshold_) text += fmt::format("has a credence above {} in the truth", *threshold_);
  if (resolution_) text += fmt::format("; means within {:.6g} form a cluster", *resolution_);
  return text + '.';
}

}  // namespace credence
