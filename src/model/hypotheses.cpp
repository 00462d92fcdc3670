#include "model/hypotheses.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "settings/run_file.hpp"

namespace credence {

Density Density::parse(const Setting& table) {
  table.allow_only({"beta", "gamma", "normal"});
  if (table.fields().size() != 1) table.fail("must name one density: beta, gamma or normal");
  const Setting& field = table.fields()[0];
  const Kind kind = field.name == "beta"    ? Kind::beta
                    : field.name == "gamma" ? Kind::gamma
                                            : Kind::normal;
  const Setting::List& items = field.items();
  if (items.size() != 2) field.fail("must be a list of two numbers");
  return {kind,
          {items[0].number(kind == Kind::normal ? Range::any() : Range::positive()),
           items[1].number(Range::positive())}};
}

double Density::mean() const {
  const auto [a, b] = parameters;
  if (kind == Kind::normal) return a;
  return kind == Kind::beta ? a / (a + b) : a / b;
}

double Density::log(double x) const {
  const auto [a, b] = parameters;
  if (kind == Kind::normal) return -((x - a) / b) * ((x - a) / b) / 2;
  if (x < 0 || (kind == Kind::beta && x > 1)) return -infinity;
  return math::times(a - 1, math::log(x)) +
         (kind == Kind::beta ? math::times(b - 1, math::log1p(-x)) : -b * x);
}

std::vector<double> parse_hypotheses(const Setting& setting, const Likelihood& likelihood) {
  std::vector<double> hypotheses = setting.is_table()
                                       ? parse_span(setting, likelihood.range(), most_hypotheses)
                                       : setting.numbers(likelihood.range());
  if (hypotheses.size() < 2 || hypotheses.size() > most_hypotheses) {
    setting.fail(fmt::format("must have from 2 to {} values", most_hypotheses));
  }
  std::vector<double> sorted = hypotheses;
  std::ranges::sort(sorted);
  const auto twice = std::ranges::adjacent_find(sorted);
  if (twice != sorted.end()) setting.fail(fmt::format("has {} twice", *twice));
  return hypotheses;
}

std::vector<double> parse_grid_prior(const Setting& prior, const std::vector<double>& hypotheses) {
  std::vector<double> logs;
  if (prior.is_table()) {
    const Density density = Density::parse(prior);
    for (const double hypothesis : hypotheses) {
      logs.push_back(density.log(hypothesis));
      if (logs.back() < infinity) continue;
      prior.fail(fmt::format("is infinite at the hypothesis {}; leave that one out", hypothesis));
    }
  } else if (prior.is_list()) {
    for (const double weight : prior.numbers(Range::non_negative())) {
      logs.push_back(math::log(weight));
    }
  } else if (prior.choice({"uniform", "random"}) == "uniform") {
    logs.resize(hypotheses.size());
  } else {
    prior.fail("cannot be \"random\" here; give \"uniform\", a list of weights or a density");
  }
  if (logs.size() != hypotheses.size()) {
    prior.fail(fmt::format("has {} weights for {} hypotheses", logs.size(), hypotheses.size()));
  }
  const double largest = std::ranges::max(logs);
  if (largest == -infinity) prior.fail("gives no weight to any hypothesis");
  for (double& log : logs) log -= largest;
  return logs;
}

}  // namespace credence
