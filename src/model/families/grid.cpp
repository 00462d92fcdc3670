#include "model/families/grid.hpp"

#include <algorithm>
#include <credence/world.hpp>
#include <stdexcept>

#include "model/hypotheses.hpp"
#include "model/storage.hpp"

namespace credence {
namespace {

constexpr double largest_score = 1e300;

/// A kind of likelihood that the compiler knows, so that a loop has no branch on it.
template <Likelihood::Kind kind>
using Known = std::integral_constant<Likelihood::Kind, kind>;

// Exponential weights, once normalised, are uniform on the simplex. Hypothesis h takes word h of
// the agent's stream.
void draw_log_weights(const Agents& agents, const RandomKey& key) {
  const Columns belief = agents.belief(), room = agents.scratch(2);
  const std::array words{reinterpret_cast<std::uint64_t*>(room[0]),
                         reinterpret_cast<std::uint64_t*>(room[1])};
  for (std::size_t h = 0; h < belief.count; ++h) {
    if (h % 2 == 0) random_bits(sites_of(agents, key), h / 2, words[0], words[1]);
    agents.each([bits = words[h % 2], log_weight = belief[h]](std::size_t i) {
      log_weight[i] = math::log(-math::log_of_normal(uniform_of(bits[i])));
    });
  }
}

}  // namespace

Grid::Grid(Assembly& setup) : likelihood_(setup.world->likelihood), seed_(setup.seed) {
  name = "grid";
  hypotheses = parse_hypotheses(setup.settings.get("belief.hypotheses"), likelihood_);
  flat.resize(hypotheses.size());
  for (const double hypothesis : hypotheses) {
    weights_.push_back(likelihood_.weights(hypothesis, hypotheses[hypotheses.size() / 2]));
  }
  read_priors(setup);
}

// A group goes by whichever of the two keys it gives, and else by the population's.
void Grid::read_priors(Assembly& setup) {
  const std::string key = "belief.credence";
  const auto given_by = [&](std::size_t group) {
    const std::string prefix = setup.reader.prefix(group);
    return setup.settings.one_of({prefix + "belief.prior", prefix + key});
  };
  const Setting* base = given_by(0);
  if (!base) base = &setup.settings.get("belief.prior", "uniform");
  std::vector<AgentValue> credences(setup.reader.groups(), AgentValue::constant(std::nan("")));
  priors_.resize(credences.size());
  bool has_credences = false;
  for (std::size_t group = 0; group < credences.size(); ++group) {
    const Setting* own = group == 0 ? nullptr : given_by(group);
    const Setting& prior = own ? *own : *base;
    if (!prior.key.ends_with(key)) {
      const bool random = prior.is_text() && prior.choice({"uniform", "random"}) == "random";
      if (!random) priors_[group] = parse_grid_prior(prior, hypotheses);
      continue;
    }
    if (hypotheses.size() != 2) {
      prior.fail("is the credence in the second of two hypotheses; for more, use belief.prior");
    }
    credences[group] = setup.reader.parse(prior, key, Range::probability());
    setup.decide("a credence for group " + std::to_string(group));
    has_credences = true;
  }
  if (!has_credences) return;
  setup.may_differ_by_lane(key);
  credences_ = setup.start_value(by_group(credences));
  make_recordable(setup, key, {by_group(credences)});
}

void Grid::start(const Agents& agents) const {
  const Columns belief = agents.belief();
  const auto is_random = [](const std::vector<double>& prior) { return prior.empty(); };
  if (std::ranges::any_of(priors_, is_random)) {
    draw_log_weights(agents, RandomKey(seed_, Purpose::grid_prior, agents.arm()));
  }
  for (std::size_t i = 0; i < agents.size(); ++i) {
    const std::vector<double>& prior = priors_[agents.id(i).group];
    for (std::size_t h = 0; h < prior.size(); ++h) belief[h][i] = prior[h];
  }
  if (credences_) {
    double* stated = agents.scratch()[0];
    agents.fill(stated, *credences_);
    agents.each([=](std::size_t i) {
      belief[0][i] = math::select(std::isnan(stated[i]), belief[0][i], math::log1p(-stated[i]));
      belief[1][i] = math::select(std::isnan(stated[i]), belief[1][i], math::log(stated[i]));
    });
  }
  normalise(agents);
}

void Grid::forget(const Agents& agents, Fading fading) const {
  const Columns belief = agents.belief();
  const auto faded = [=](std::size_t h, std::size_t i) {
    const double share = fading.shares[i];
    return math::times(share, fading.priors[h][i]) + math::times(1 - share, belief[h][i]);
  };
  if (belief.count == 2) {
    const bool hopeless = vectorize_any(agents.size(), [=](std::size_t i) {
      const double first = faded(0, i), second = faded(1, i), largest = math::max(first, second);
      const double shift = math::only_if(largest > -infinity, largest);
      belief[0][i] = first - shift;
      belief[1][i] = second - shift;
      return largest == -infinity;
    });
    if (hopeless) normalise(agents);  // which says so
    return;
  }
  for (std::size_t h = 0; h < belief.count; ++h) {
    agents.each([=](std::size_t i) { belief[h][i] = faded(h, i); });
  }
  normalise(agents);
}

// The classic studies have two hypotheses, which take one pass.
template <class Seen>
void Grid::update_two(const Agents& agents, const Seen& seen) const {
  const Columns belief = agents.belief();
  const auto learn_as = [&](auto kind) {
    return vectorize_any(agents.size(), [=, sd = likelihood_.sd, of_first = weights_[0],
                                         of_second = weights_[1]](std::size_t i) {
      const auto [total, size] = seen.at(i);
      const Vector2 evidence = Likelihood{kind, sd}.evidence_of_total(total, size);
      const double first = belief[0][i] + Likelihood::log_likelihood(evidence, of_first);
      const double second = belief[1][i] + Likelihood::log_likelihood(evidence, of_second);
      const double largest = math::max(first, second);
      belief[0][i] = first - largest;
      belief[1][i] = second - largest;
      return largest == -infinity;
    });
  };
  using enum Likelihood::Kind;
  const bool hopeless = likelihood_.kind == coin      ? learn_as(Known<coin>())
                        : likelihood_.kind == poisson ? learn_as(Known<poisson>())
                                                      : learn_as(Known<normal>());
  for (std::size_t i = 0; hopeless && i < agents.size(); ++i) {
    if (std::isnan(belief[0][i])) agents.fail(i, no_hypothesis_left);
  }
}

template <class Seen>
void Grid::update(const Agents& agents, const Seen& seen) const {
  if (hypotheses.size() == 2) return update_two(agents, seen);
  const Columns evidence = agents.scratch(2);
  agents.each([=, likelihood = likelihood_](std::size_t i) {
    const auto [total, size] = seen.at(i);
    const Vector2 pair = likelihood.evidence_of_total(total, size);
    evidence[0][i] = pair[0];
    evidence[1][i] = pair[1];
  });
  for (std::size_t h = 0; h < hypotheses.size(); ++h) {
    agents.each([=, logs = agents.belief()[h], weights = weights_[h]](std::size_t i) {
      logs[i] += Likelihood::log_likelihood({evidence[0][i], evidence[1][i]}, weights);
    });
  }
  normalise(agents);
}

void Grid::learn(const Agents& agents, const Evidence& seen) const { update(agents, seen); }
void Grid::learn_packed(const Agents& agents, PackedEvidence seen) const { update(agents, seen); }

void Grid::normalise(const Agents& agents) const {
  const Columns belief = agents.belief();
  double* largest = agents.scratch()[0];
  bool hopeless = false;
  for (std::size_t h = 1; h < belief.count; ++h) {
    const double* so_far = h == 1 ? belief[0] : largest;
    hopeless = vectorize_any(agents.size(), [=, logs = belief[h]](std::size_t i) {
      return (largest[i] = math::max(so_far[i], logs[i])) == -infinity;
    });
  }
  for (std::size_t i = 0; hopeless && i < agents.size(); ++i) {
    if (largest[i] == -infinity) agents.fail(i, no_hypothesis_left);
  }
  for (std::size_t h = 0; h < belief.count; ++h) {
    agents.each([=, logs = belief[h]](std::size_t i) { logs[i] -= largest[i]; });
  }
}

const double* Grid::weigh(const Agents& agents, double* means) const {
  const Columns belief = agents.belief();
  double* sums = agents.scratch()[0];
  if (belief.count == 2) {  // one of the two is e^0, which halves the work of the classic studies
    agents.each([=, first = hypotheses[0], second = hypotheses[1]](std::size_t i) {
      const double lesser = math::exp(belief[0][i] + belief[1][i]);
      const double favourite = belief[0][i] == 0 ? first : second;
      const double other = belief[0][i] == 0 ? second : first;
      sums[i] = 1 + lesser;
      means[i] = (favourite + lesser * other) / sums[i];
    });
    return sums;
  }
  agents.fill(sums, 0);
  agents.fill(means, 0);
  for (std::size_t h = 0; h < belief.count; ++h) {
    agents.each([=, logs = belief[h], value = hypotheses[h]](std::size_t i) {
      const double weight = math::exp(logs[i]);
      sums[i] += weight;
      means[i] += weight * value;
    });
  }
  agents.each([=](std::size_t i) { means[i] /= sums[i]; });
  return sums;
}

void Grid::means(const Agents& agents, double* means) const { weigh(agents, means); }

// Of two hypotheses, the log-odds of the higher one.
void Grid::scores(const Agents& agents, double* scores) const {
  if (hypotheses.size() > 2) return means(agents, scores);
  const std::size_t higher = hypotheses[1] > hypotheses[0] ? 1 : 0;
  const Columns belief = agents.belief();
  agents.each([scores, high = belief[higher], low = belief[1 - higher]](std::size_t i) {
    scores[i] = math::max(high[i] - low[i], -largest_score);
  });
}

double Grid::score_of(double mean) const {
  if (hypotheses.size() > 2) return mean;
  const auto [low, high] = std::ranges::minmax(hypotheses);
  if (mean < low) return -infinity;
  if (mean >= high) return infinity;
  return math::max(math::log((mean - low) / (high - mean)), -largest_score);
}

void Grid::convictions(const Agents& agents, double threshold, double* convictions) const {
  const Columns belief = agents.belief();
  const double most_against = odds_against(threshold);
  if (belief.count == 2) {
    return agents.each([=, bar = math::log(most_against)](std::size_t i) {
      convictions[i] = (belief[1][i] < bar ? 1.0 : 0.0) + (belief[0][i] < bar ? 2.0 : 0.0);
    });
  }
  const double* sums = weigh(agents, convictions);
  agents.fill(convictions, 0);
  for (std::size_t h = 0; h < belief.count; ++h) {
    agents.each([=, logs = belief[h], number = double(h + 1)](std::size_t i) {
      convictions[i] += math::only_if(logs[i] == 0, sums[i] - 1 < most_against ? number : 0);
    });
  }
}

void Grid::credences(const Agents& agents, Columns credences) const {
  const double* sums = weigh(agents, agents.scratch()[0]);
  for (std::size_t h = 0; h < hypotheses.size(); ++h) {
    agents.each([=, logs = agents.belief()[h]](std::size_t i) {
      credences[h][i] = math::exp(logs[i]) / sums[i];
    });
  }
}

void Grid::variances(const Agents& agents, Columns belief, double* variances) const {
  double* means = agents.scratch()[0];
  const double* sums = weigh(agents, means);
  agents.fill(variances, 0);
  for (std::size_t h = 0; h < belief.count; ++h) {
    agents.each([=, value = hypotheses[h]](std::size_t i) {
      variances[i] += math::exp(belief[h][i]) / sums[i] * (value - means[i]) * (value - means[i]);
    });
  }
}

void Grid::sample(const Agents& agents, const RandomKey& key, double* draws) const {
  const double* uniforms = agents.uniforms(key);
  const double* sums = weigh(agents, draws);
  double* below = agents.scratch()[0];
  agents.fill(below, 0);
  for (std::size_t h = 0; h < hypotheses.size(); ++h) {
    agents.each([=, logs = agents.belief()[h], value = hypotheses[h]](std::size_t i) {
      const double so_far = draws[i];
      draws[i] = below[i] < uniforms[i] * sums[i] ? value : so_far;
      below[i] += math::exp(logs[i]);
    });
  }
}

void Grid::set_means(const Agents& /*agents*/, const double* /*means*/) const {
  throw std::logic_error("a grid belief cannot be given a mean; call Setup::require_family");
}

}  // namespace credence
