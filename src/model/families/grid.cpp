#include "model/families/grid.hpp"

#include <credence/world.hpp>
#include <stdexcept>

#include "model/agent_values.hpp"
#include "model/hypotheses.hpp"

namespace credence {

Grid::Grid(Setup& setup) : likelihood_(setup.world->likelihood), seed_(setup.seed) {
  name = "grid";
  hypotheses = parse_hypotheses(setup.settings.get("belief.hypotheses"), likelihood_);
  flat.resize(hypotheses.size());
  variables = {"credence"};
  for (const double hypothesis : hypotheses) {
    weights_.push_back(likelihood_.weights(hypothesis, hypotheses[hypotheses.size() / 2]));
  }
  const Setting& base = setup.settings.get("belief.prior", "uniform");
  for (std::size_t group = 0; group < setup.reader.groups(); ++group) {
    const Setting* own = setup.reader.override_of(group, "belief.prior");
    const Setting& prior = own ? *own : base;
    const bool random = prior.is_text() && prior.choice({"uniform", "random"}) == "random";
    priors_.push_back(random ? std::vector<double>() : parse_grid_prior(prior, hypotheses));
  }
}

void Grid::start(const Agents& agents, std::size_t arm) const {
  const Columns belief = agents.belief();
  const RandomKey key(seed_, Purpose::grid_prior, arm);
  for (std::size_t i = 0; i < agents.size(); ++i) {
    const std::vector<double>& prior = priors_[agents.id(i).group];
    Stream stream = agents.stream(i, key);
    for (std::size_t h = 0; h < belief.count; ++h) {
      // Exponential weights, once normalised, are uniform on the simplex.
      belief[h][i] = prior.empty() ? math::log(stream.exponential()) : prior[h];
    }
  }
  normalise(agents);
}

template <class Seen>
void Grid::update(const Agents& agents, const Seen& seen) const {
  const Columns evidence = agents.scratch(2);
  agents.each([=, likelihood = likelihood_](std::size_t i) {
    const auto [total, size] = seen.at(i);
    const Pair pair = likelihood.evidence_of_total(total, size);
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
void Grid::learn(const Agents& agents, PackedEvidence seen) const { update(agents, seen); }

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
    if (largest[i] == -infinity) agents.fail(i, "is left with no possible hypothesis");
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

void Grid::favourites(const Agents& agents, double* indices) const {
  agents.fill(indices, 0);
  for (std::size_t h = 1; h < hypotheses.size(); ++h) {
    agents.each([=, logs = agents.belief()[h], index = double(h)](std::size_t i) {
      const double so_far = indices[i];
      indices[i] = logs[i] == 0 ? index : so_far;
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
