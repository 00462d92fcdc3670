#include "model/stop.hpp"

#include <fmt/format.h>

#include "model/mixed_rules.hpp"
#include "model/model.hpp"
#include "model/promises.hpp"
#include "model/stages/conformity.hpp"

namespace credence {
namespace {

// Rounding moves a settled belief by less than this share of its size.
constexpr double jitter = 1e-14;
// The chance that truthful evidence takes such a credence back to 0.99 is one in ten million.
constexpr double beyond_doubt = 1 - 1e-9;

Stop::At read_way(const Setting& stop) {
  if (stop.is_flag()) return stop.flag() ? Stop::At::final_verdict : Stop::At::never;
  if (!stop.is_text()) {
    stop.fail(R"(must be true, false, "correct", "consensus" or "still", not )" + stop.toml());
  }
  const std::string way = stop.choice({"correct", "consensus", "still"});
  if (way == "correct") return Stop::At::correct;
  return way == "consensus" ? Stop::At::consensus : Stop::At::still;
}

bool conforms(const Model& model) { return model.choice && promised<Conformity>(*model.choice); }

}  // namespace

Stop::Stop(Assembly& setup, const Model& model) : model_(model) {
  const Setting& stop = setup.settings.get("outcome.stop", false);
  at_ = read_way(stop);
  if (at_ == At::never) return;
  refuse_if_misleading(stop, setup);
  const World& world = *model.world;
  const AgentValue& sizes = model.registry[world.size];
  ends_unevenly_ = at_ == At::correct || (at_ == At::consensus && sizes.high > 0);
  std::size_t obstacles = 2, watched = 1;
  if (at_ == At::consensus) {
    limit_ = setup.parameter(AgentValue::constant(model.judge->resolution().value_or(0)));
  } else if (at_ == At::still) {
    const double change = setup.settings.get("outcome.change").number(Range::non_negative());
    limit_ = setup.parameter(AgentValue::constant(change));
  } else {
    const bool hears_anew = model.links_change() || model.link_failure || model.pairing;
    const bool is_steady = model.formulas.shapes_pooling || hears_anew
                               ? promised<NeedsEvidence>(*model.rule) != nullptr
                               : promised<Steady>(*model.rule) != nullptr;
    can_freeze_ = is_steady && (world.known > -infinity || sizes.low == 0);
    // These change who is right while beliefs stand still.
    if (model.truth->moves() || conforms(model)) can_freeze_ = false;
    watches_beliefs_ =
        can_freeze_ && (model.anchor || model.forgetting || !promised<NeedsEvidence>(*model.rule));
    setup.decide(can_freeze_ ? "can freeze" : "never freezes");
    watched = model.family->flat.size();
    if (at_ == At::final_verdict && model.judge->asks_who_is_cut_off()) obstacles = 3;
  }
  obstacles_ = setup.field({.name = "obstacles", .columns = obstacles});
  before_ = setup.field({.name = "before the step", .by_arm = true, .columns = watched});
}

void Stop::refuse_if_misleading(const Setting& stop, const Assembly& setup) const {
  const Judge& judge = *model_.judge;
  if (at_ == At::correct && judge.by() == Judge::By::nobody) {
    stop.fail(R"(is "correct", but nobody is judged here; say how near the truth is right with )"
              "outcome.tolerance");
  }
  if (at_ == At::consensus && !judge.resolution()) {
    stop.fail(R"(is "consensus", so outcome.resolution must say how close the means have to be)");
  }
  if (at_ == At::still && model_.contacts) {
    stop.fail(R"(cannot be "still" with network.time, since a quiet step says nothing about the )"
              R"(contacts to come; write "consensus" or "correct", or leave it out)");
  }
  if (at_ == At::still && (model_.link_failure || model_.pairing)) {
    stop.fail(fmt::format(
        R"(cannot be "still" with {}, where a step can be quiet by chance; write "consensus" to )"
        "end when all agree, or leave it out and run for a fixed number of steps",
        model_.pairing ? R"(social.schedule = "pairs")" : "links.failure"));
  }
  if (at_ != At::final_verdict) return;
  std::string cause;
  if (model_.self_weight.deafens) cause = "some agents have a social.self_weight of 1";
  for (std::size_t group = 0; promised<Mix>(*model_.rule) && group < setup.reader.groups();
       ++group) {
    if (rule_of_group(*model_.rule, group).channels == 0) cause = "some agents hear nobody";
  }
  if (!setup.deception.empty()) cause = "a group is shown a false " + setup.deception;

  if (!judge.asks_for_credence()) cause = "beliefs are not judged by a credence in the truth";
  if (!model_.formulas.influence.empty())
    cause = model_.formulas.influence + " can affect a counted agent";
  if (conforms(model_)) cause = "choice.conformity sways choices";
  if (model_.forgetting) cause = "belief.forget lets evidence fade";
  if (model_.truth->moves()) cause = model_.truth->mover() + " moves the truth";
  if (model_.rewiring) cause = "links.drop rewires the network";
  if (cause.empty()) return;
  stop.fail(fmt::format(
      R"(cannot be true, since no verdict is final where {}; write "correct" to end when all are )"
      R"(first right, "consensus" when all agree or "still" when nothing moves, or leave it out)",
      cause));
}

std::string Stop::name() const {
  return std::array{"", "final", "correct", "consensus", "still"}[std::size_t(at_)];
}

bool Stop::only_asks_who_is_right_and_active() const {
  return can_freeze_ && !watches_beliefs_ && !model_.judge->asks_who_is_cut_off();
}

Stages Stop::opening_stages() const {
  if (at_ != At::still && !watches_beliefs_) return {};
  const auto run = [this](const Agents& agents) {
    if (at_ == At::still) return agents.family().means(agents, agents[before_][0]);
    agents.copy(agents.belief(), agents[before_]);
  };
  return {{.name = "remember",
           .reads = {model_.belief},
           .writes = {before_},
           .by_arm = true,
           .run = run}};
}

Stages Stop::closing_stages() const {
  if (at_ == At::never) return {};
  Stage stage{.name = "note obstacles",
              .reads = {model_.belief, model_.truth->field()},
              .writes = {obstacles_, model_.roles}};
  if (at_ == At::still || watches_beliefs_) stage.reads.push_back(before_);
  if (at_ == At::still) stage.reads.push_back(model_.observation->kept);
  if (at_ == At::still && model_.rewiring) stage.reads.push_back(model_.rewiring->dropping);
  stage.run = [this](const Agents& agents) {
    if (at_ == At::consensus) return note_extremes(agents);
    at_ == At::still ? note_stillness(agents) : note_verdict(agents);
  };
  return {stage};
}

void Stop::note_verdict(const Agents& agents) const {
  const Columns obstacles = agents[obstacles_];
  double* standings = agents.scratch()[0];
  const double* active = model_.judge->assess(agents, standings);
  agents.each(
      [=, counted = agents[model_.counted], always = can_freeze_ ? 0.0 : 1.0](std::size_t i) {
        obstacles[not_right][i] = math::only_if(!(standings[i] > 0), counted[i]);
        obstacles[restless][i] = active[i] + always;
      });
  if (watches_beliefs_) add_movement(agents, obstacles[restless]);
  if (obstacles.count > may_be_swayed) note_lock(agents, standings, active);
}

// Camps are locked once all who experiment are beyond doubt, and sway none of the others.
void Stop::note_lock(const Agents& agents, const double* standings, const double* active) const {
  double *certain = agents.scratch()[0], *open = agents[obstacles_][may_be_swayed];
  model_.judge->assess_credence(agents, beyond_doubt, certain);
  agents.each([=, counted = agents[model_.counted], takes_part = agents[model_.active],
               roles = agents[model_.roles][0]](std::size_t i) {
    const double may_waver = math::only_if(!(math::min(certain[i], standings[i]) > 0), active[i]);
    open[i] = may_waver + math::only_if(standings[i] == 0, counted[i]);
    roles[i] = takes_part[i] * (active[i] > 0 ? Model::speaks : Model::listens);
  });
}

void Stop::add_movement(const Agents& agents, double* restless) const {
  // A grid's largest log-credence is 0, so its size is no measure.
  const double least_size = agents.family().is_grid() ? 1 : 0;
  for (std::size_t arm = 0; arm < model_.world->arms(); ++arm) {
    const Columns now = agents.arm(arm).belief(), before = agents.arm(arm)[before_];
    for (std::size_t c = 0; c < now.count; ++c) {
      agents.each([=, now = now[c], before = before[c]](std::size_t i) {
        const double size = math::max(math::min(std::abs(now[i]), std::abs(before[i])), least_size);
        restless[i] += std::abs(now[i] - before[i]) > jitter * size ? 1 : 0;
      });
    }
  }
}

// The highest mean, and minus the lowest.
void Stop::note_extremes(const Agents& agents) const {
  const Columns extremes = agents[obstacles_];
  model_.truth->means(agents, extremes[0]);
  agents.each([extremes, counted = agents[model_.counted]](std::size_t i) {
    const double mean = extremes[0][i];
    extremes[0][i] = math::select(counted[i] > 0, mean, -infinity);
    extremes[1][i] = math::select(counted[i] > 0, -mean, -infinity);
  });
}

// The size of the agent's experiment, and how much further a mean moved than it may.
void Stop::note_stillness(const Agents& agents) const {
  const Columns obstacles = agents[obstacles_];
  double* means = agents.scratch()[0];
  agents.copy(agents[model_.observation->kept][Observation::size], obstacles[0]);
  agents.fill(obstacles[1], 0);
  if (model_.rewiring) agents.copy(agents[model_.rewiring->dropping][0], obstacles[1]);
  for (std::size_t arm = 0; arm < model_.world->arms(); ++arm) {
    agents.family().means(agents.arm(arm), means);
    agents.each([means, excess = obstacles[1], before = agents.arm(arm)[before_][0],
                 change = agents[limit_]](std::size_t i) {
      const double allowed = change[i] + jitter * std::abs(before[i]);
      excess[i] = math::max(std::abs(means[i] - before[i]) - allowed, excess[i]);
    });
  }
}

void Stop::decide(const Agents& row, Columns largest, double* decisions) const {
  const double *first = largest[0], *second = largest[1];
  if (at_ == At::consensus) {
    return row.each([=, resolution = row[limit_]](std::size_t i) {
      const double range = first[i] + second[i];
      decisions[i] = std::abs(range) <= math::with_ties(resolution[i], first[i]) ? ends : goes_on;
    });
  }
  if (at_ == At::still) {
    return row.each(
        [=](std::size_t i) { decisions[i] = first[i] + second[i] > 0 ? goes_on : ends; });
  }
  const double* open = largest[largest.count > may_be_swayed ? may_be_swayed : not_right];
  row.each([=](std::size_t i) {
    const double otherwise = open[i] > 0 ? goes_on : if_cut_off;
    decisions[i] = math::min(first[i], second[i]) > 0 ? otherwise : ends;
  });
}

}  // namespace credence
