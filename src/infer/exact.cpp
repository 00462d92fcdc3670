#include "infer/exact.hpp"

#include "infer/cdf.hpp"
#include "infer/special.hpp"
#include "model/conjugate.hpp"

namespace credence::infer {

template <class Formulas>
Exact::Exact(Formulas /*family*/, const Density& prior, const Vector2& evidence) : density_(prior) {
  const Vector2 before = Formulas::state(prior.parameters[0], prior.parameters[1]);
  const Vector2 state{before[0] + evidence[0], before[1] + evidence[1]};
  mean_ = Formulas::mean(state[0], state[1]);
  sd_ = std::sqrt(Formulas::variance(state[0], state[1]));
  density_.parameters = prior.kind == Density::Kind::normal ? Vector2{mean_, sd_} : state;
}

std::optional<Exact> Exact::update(const Density& prior, const Likelihood& likelihood,
                                   const Vector2& evidence) {
  const auto are = [&](Density::Kind family, Likelihood::Kind world) {
    return prior.kind == family && likelihood.kind == world;
  };
  if (are(Density::Kind::beta, Likelihood::Kind::coin)) {
    return Exact(BetaFormulas(), prior, evidence);
  }
  if (are(Density::Kind::gamma, Likelihood::Kind::poisson)) {
    return Exact(GammaFormulas(), prior, evidence);
  }
  if (are(Density::Kind::normal, Likelihood::Kind::normal)) {
    return Exact(NormalFormulas(), prior, evidence);
  }
  return std::nullopt;
}

double Exact::below(double x) const {
  const auto [a, b] = parameters();
  if (density_.kind == Density::Kind::beta) return beta_cdf(a, b, x);
  return density_.kind == Density::Kind::gamma ? gamma_cdf(a, b * x) : normal_cdf((x - a) / b);
}

double Exact::quantile(double chance) const {
  if (density_.kind == Density::Kind::normal) return mean_ + sd_ * normal_quantile(chance);
  constexpr double smallest = 1e-270;  // times any rate, it is still a full double
  const double x = least(smallest, 1e100, [&](double value) { return below(value) >= chance; });
  return x == smallest ? 0 : x;
}

}  // namespace credence::infer
