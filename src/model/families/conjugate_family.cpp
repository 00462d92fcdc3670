// Beta, gamma and normal beliefs: the formulas of model/conjugate.hpp, over tiles.
#include "model/families/conjugate_family.hpp"

#include <credence/world.hpp>

#include "model/conjugate.hpp"
#include "model/storage.hpp"
#include "random/continuous.hpp"

namespace credence {
namespace {

/// The two parameters of a prior, as users give them.
using Prior = std::array<AgentValue, 2>;

template <class Formulas>
Prior read_prior(Assembly& setup, std::size_t arm) {
  Prior prior;
  for (std::size_t p = 0; p < 2; ++p) {
    const std::string key = std::string("belief.") + Formulas::keys[p];
    const Range range = Formulas::ranges[p];
    setup.may_differ_by_lane(key);
    const AgentValue base = setup.reader.parse(setup.settings.get(key), key, range, arm);
    prior[p] = setup.reader.with_overrides(base, key, range, arm);
  }
  return prior;
}

// Two values made from two others by a `formula` that is monotone in each.
template <class Formula>
Prior converted(const Prior& from, Formula formula) {
  Prior to;
  for (std::size_t p = 0; p < 2; ++p) {
    to[p] = {[=](const AgentId& id) { return formula(from[0].of(id), from[1].of(id))[p]; },
             infinity, -infinity, from[0].distinct * from[1].distinct};
    for (const double first : {from[0].low, from[0].high}) {
      for (const double second : {from[1].low, from[1].high}) {
        to[p].low = math::min(to[p].low, formula(first, second)[p]);
        to[p].high = math::max(to[p].high, formula(first, second)[p]);
      }
    }
  }
  return to;
}

// Changes `prior` by whichever of alpha and beta, or mean and strength, a group gives.
Prior amend_beta(Assembly& setup, Prior prior, std::size_t group, std::size_t arm) {
  const std::string prefix = setup.reader.prefix(group);
  const auto key = [&](const char* name) { return prefix + "belief." + name; };
  const auto read = [&](const char* name, const Range& range, AgentValue& value, double fallback) {
    const Setting* setting =
        group == 0 ? &setup.settings.get(key(name), fallback) : setup.settings.find(key(name));
    setup.may_differ_by_lane(std::string("belief.") + name);
    if (setting) value = setup.reader.parse(*setting, std::string("belief.") + name, range, arm);
  };
  const auto strongest = [&](const char* first, const char* second) {
    const Setting *a = setup.settings.peek(key(first)), *b = setup.settings.peek(key(second));
    return !a || (b && b->origin.level > a->origin.level) ? second : first;
  };
  const Setting* form =
      setup.settings.one_of({key(strongest("alpha", "beta")), key(strongest("mean", "strength"))});
  if (!form || form->key == key("alpha") || form->key == key("beta")) {
    read("alpha", parameter_range, prior[0], 1);
    read("beta", parameter_range, prior[1], 1);
    return prior;
  }
  prior = converted(prior, [](double a, double b) { return Vector2{a / (a + b), a + b}; });
  read("mean", {.low = 0, .high = 1, .open_low = true, .open_high = true}, prior[0], 0.5);
  read("strength", parameter_range, prior[1], 2);
  return converted(prior, BetaFormulas::from_mean);
}

template <>
Prior read_prior<BetaFormulas>(Assembly& setup, std::size_t arm) {
  const Prior base = amend_beta(setup, {AgentValue::constant(1), AgentValue::constant(1)}, 0, arm);
  std::vector<AgentValue> alphas, betas;
  for (std::size_t group = 0; group < setup.reader.groups(); ++group) {
    const Prior prior = group == 0 ? base : amend_beta(setup, base, group, arm);
    alphas.push_back(prior[0]);
    betas.push_back(prior[1]);
  }
  return {by_group(alphas), by_group(betas)};
}

void draw(BetaFormulas /*family*/, const DrawSites& sites, Columns belief, double* draws) {
  beta_draws(sites, belief[0], belief[1], draws);
}

void draw(GammaFormulas /*family*/, const DrawSites& sites, Columns belief, double* draws) {
  gamma_draws(sites, belief[0], draws);
  vectorize(sites.count, [=, rate = belief[1]](std::size_t i) { draws[i] /= rate[i]; });
}

void draw(NormalFormulas /*family*/, const DrawSites& sites, Columns belief, double* draws) {
  normal_draws(sites, draws);
  vectorize(sites.count, [=, weighted = belief[0], precision = belief[1]](std::size_t i) {
    draws[i] = weighted[i] / precision[i] + draws[i] / std::sqrt(precision[i]);
  });
}

template <class Formulas>
class Conjugate final : public FamilyKernels {
 public:
  explicit Conjugate(Assembly& setup) : sd_(setup.world->likelihood.sd) {
    name = setup.world->likelihood.conjugate();
    flat = {Formulas::flat[0], Formulas::flat[1]};
    for (std::size_t arm = 0; arm < setup.world->arms(); ++arm) {
      const auto [first, second] = read_prior<Formulas>(setup, arm);
      priors_.push_back({setup.start_value(first), setup.start_value(second)});
      if (Formulas::kind == Likelihood::Kind::normal) continue;
      column_names = {Formulas::keys[0], Formulas::keys[1]};
      prior_below_flat = first.low < flat[0] || second.low < flat[1];
    }
  }

  void start(const Agents& agents) const override {
    const auto [first, second] = priors_[agents.arm()];
    agents.fill(agents.belief()[0], first);
    agents.fill(agents.belief()[1], second);
    update(agents, [](std::size_t, double a, double b) { return Formulas::state(a, b); });
  }

  void learn(const Agents& agents, const Evidence& seen) const override {
    update(agents, learning(seen));
  }

  void learn_packed(const Agents& agents, PackedEvidence seen) const override {
    update(agents, learning(seen));
  }

  // In one loop, the rest hides behind the division.
  void learn_and_tell(const Agents& agents, const Evidence& seen, double* told) const override {
    update(agents, learning(seen), telling(told));
  }

  void adopt(const Agents& agents, NewMeans means) const override {
    means.takers ? update(agents, adopting_if_taken(means)) : set_means(agents, means.means);
  }

  void adopt_learn_and_tell(const Agents& agents, NewMeans means, const Evidence& seen,
                            double* told) const override {
    if (means.takers)
      return update(agents, adopting_if_taken(means), learning(seen), telling(told));
    update(agents, adopting(means.means), learning(seen), telling(told));
  }

  void forget(const Agents& agents, Fading fading) const override {
    update(agents, forgetting(fading));
  }

  void adopt_forget_learn_and_tell(const Agents& agents, NewMeans means, Fading fading,
                                   const Evidence& seen, double* told) const override {
    if (means.takers) {
      adopt(agents, means);
      return update(agents, forgetting(fading), learning(seen), telling(told));
    }
    update(agents, adopting(means.means), forgetting(fading), learning(seen), telling(told));
  }

  void means(const Agents& agents, double* means) const override {
    agents.each([belief = agents.belief(), means](std::size_t i) {
      means[i] = Formulas::mean(belief[0][i], belief[1][i]);
    });
  }

  void variances(const Agents& agents, Columns belief, double* variances) const override {
    agents.each([=](std::size_t i) {
      const double variance = Formulas::variance(belief[0][i], belief[1][i]);
      variances[i] = math::max(belief[0][i], belief[1][i]) < infinity ? variance : 0;
    });
  }

  void sample(const Agents& agents, const RandomKey& key, double* draws) const override {
    draw(Formulas{}, sites_of(agents, key), agents.belief(), draws);
  }

  void set_means(const Agents& agents, const double* means) const override {
    update(agents, adopting(means));
  }

 private:
  // Each stage takes an agent's belief, and returns it as it is afterwards.
  template <class... Stages>
  static void update(const Agents& agents, Stages... stages) {
    agents.each([belief = agents.belief(), stages...](std::size_t i) {
      Vector2 state{belief[0][i], belief[1][i]};
      ((state = stages(i, state[0], state[1])), ...);
      belief[0][i] = state[0];
      belief[1][i] = state[1];
    });
  }

  static auto adopting(const double* means) {
    return
        [means](std::size_t i, double a, double b) { return Formulas::with_mean(a, b, means[i]); };
  }

  static auto adopting_if_taken(NewMeans means) {
    return
        [adopt = adopting(means.means), takers = means.takers](std::size_t i, double a, double b) {
          const Vector2 adopted = adopt(i, a, b);
          return Vector2{math::select(takers[i] == 0, a, adopted[0]),
                         math::select(takers[i] == 0, b, adopted[1])};
        };
  }

  static auto forgetting(Fading fading) {
    return [fading](std::size_t i, double a, double b) {
      const double share = fading.shares[i], kept = 1 - share;
      return Vector2{share * fading.priors[0][i] + kept * a,
                     share * fading.priors[1][i] + kept * b};
    };
  }

  template <class Seen>
  auto learning(const Seen& seen) const {
    return [seen, sd = sd_](std::size_t i, double a, double b) {
      const auto [total, size] = seen.at(i);
      const Vector2 evidence = Likelihood{Formulas::kind, sd}.evidence_of_total(total, size);
      return Vector2{a + evidence[0], b + evidence[1]};
    };
  }

  static auto telling(double* told) {
    return [told](std::size_t i, double a, double b) {
      told[i] = Formulas::mean(a, b);
      return Vector2{a, b};
    };
  }

  double sd_;
  std::vector<std::array<StartValue, 2>> priors_;  // by arm
};

}  // namespace

std::unique_ptr<FamilyKernels> make_conjugate_family(Assembly& setup) {
  const Likelihood::Kind kind = setup.world->likelihood.kind;
  if (kind == Likelihood::Kind::coin) return std::make_unique<Conjugate<BetaFormulas>>(setup);
  if (kind == Likelihood::Kind::poisson) return std::make_unique<Conjugate<GammaFormulas>>(setup);
  return std::make_unique<Conjugate<NormalFormulas>>(setup);
}

}  // namespace credence
