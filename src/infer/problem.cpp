#include "infer/problem.hpp"

#include <fmt/format.h>

#include <credence/errors.hpp>

#include "model/conjugate.hpp"

namespace credence::infer {
namespace {

using Kind = Likelihood::Kind;

// Within these, the grid resolves every density and no moment overflows.
constexpr Range shapes{1e-9, 1e15}, scales{1e-30, 1e30}, locations{-1e30, 1e30};

Experiment read_experiment(Settings& settings) {
  const std::string kind = settings.get("world.kind", "coin").choice({"coin", "poisson", "normal"});
  Experiment experiment{{kind == "coin"      ? Kind::coin
                         : kind == "poisson" ? Kind::poisson
                                             : Kind::normal}};
  if (kind == "normal") experiment.likelihood.sd = settings.get("world.sd").number(scales);
  const std::int64_t fallback = kind == "coin" ? 10 : 1;
  experiment.size =
      settings.get("world." + experiment.size_name(), fallback).number(experiment.size_range());
  return experiment;
}

std::array<Range, 2> limits(Density::Kind kind) {
  if (kind == Density::Kind::beta) return {shapes, shapes};
  return {kind == Density::Kind::gamma ? shapes : locations, scales};
}

Density within_limits(const Density& density, const Setting& source) {
  for (std::size_t i = 0; i < 2; ++i) {
    const Range range = limits(density.kind)[i];
    if (range.contains(density.parameters[i])) continue;
    source.fail(fmt::format("gives the prior a parameter of {}, which must be {}",
                            density.parameters[i], range.describe()));
  }
  return density;
}

// Of two keys, the one that was given last of all: --set comes after the file.
std::string latest(const Settings& settings, const std::string& first, const std::string& second) {
  const auto level = [&](const std::string& key) {
    const auto given = settings.under(key);
    return given.empty() ? Origin::Level::fallback : given[0]->origin.level;
  };
  return level(second) > level(first) ? second : first;
}

Density read_beta(Settings& settings) {
  const Setting* form = settings.one_of({latest(settings, "belief.alpha", "belief.beta"),
                                         latest(settings, "belief.mean", "belief.strength")});
  if (form && (form->name == "mean" || form->name == "strength")) {
    const double mean = settings.get("belief.mean", 0.5).number({0, 1, true, true});
    const double strength = settings.get("belief.strength", 2.0).number(shapes);
    return within_limits({Density::Kind::beta, BetaFormulas::from_mean(mean, strength)}, *form);
  }
  return {Density::Kind::beta,
          {settings.get("belief.alpha", 1.0).number(shapes),
           settings.get("belief.beta", 1.0).number(shapes)}};
}

Density read_family(Settings& settings, const std::string& family) {
  if (family == "beta") return read_beta(settings);
  Density density{family == "gamma" ? Density::Kind::gamma : Density::Kind::normal, {}};
  const auto& keys = family == "gamma" ? GammaFormulas::keys : NormalFormulas::keys;
  for (std::size_t i = 0; i < 2; ++i) {
    density.parameters[i] =
        settings.get(fmt::format("belief.{}", keys[i])).number(limits(density.kind)[i]);
  }
  return density;
}

void read_grid(Settings& settings, Problem& problem) {
  const Setting& prior = settings.get("belief.prior", "uniform");
  if (const Setting* listed = settings.find("belief.hypotheses")) {
    problem.hypotheses = parse_hypotheses(*listed, problem.experiment.likelihood);
    for (const double hypothesis : problem.hypotheses) {
      if (!locations.contains(hypothesis)) listed->fail("must each be " + locations.describe());
    }
    problem.log_weights = parse_grid_prior(prior, problem.hypotheses);
  } else if (prior.is_table()) {
    problem.density = within_limits(Density::parse(prior), prior);
  } else if (problem.experiment.is(Kind::coin) && prior.is_text()) {
    prior.choice({"uniform"});
    problem.density = {Density::Kind::beta, {1, 1}};
  } else {
    prior.fail("must be a density such as { normal = [0, 1] }, unless belief.hypotheses is given");
  }
}

}  // namespace

Problem read_problem(Settings& settings) {
  Problem problem;
  problem.seed = settings.get("seed", std::int64_t{1}).count(0, INT64_MAX);
  problem.experiment = read_experiment(settings);
  const std::string family =
      settings.get("belief.family", problem.experiment.likelihood.conjugate())
          .choice({"beta", "gamma", "normal", "grid"});
  if (family == "grid") {
    read_grid(settings, problem);
  } else {
    problem.density = read_family(settings, family);
  }
  const Setting& below = settings.get("query.below", Setting::List{});
  problem.below = below.is_number() ? std::vector{below.number()} : below.numbers();
  problem.pairs = settings.get("query.pairs", true).flag();
  read_data(settings, problem);
  return problem;
}

}  // namespace credence::infer
