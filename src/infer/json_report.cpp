// The JSON report. A number that is infinite or undefined is written as null.
#include <nlohmann/json.hpp>

#include "infer/report.hpp"

namespace credence::infer {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json describe(const Summary& summary) {
  return {{"mean", summary.mean},
          {"sd", summary.sd},
          {"low", summary.low},
          {"high", summary.high},
          {"below", summary.below}};
}

Json describe(const Mcmc& mcmc) {
  Json json = describe(mcmc.summary);
  json["r_hat"] = mcmc.chains.mixing.r_hat;
  json["ess"] = mcmc.chains.mixing.ess;
  json["mcse"] = mcmc.summary.sd / std::sqrt(effective_size(mcmc.chains.draws));
  return json;
}

Json describe(const Predictive& predictive) {
  return {{"mean", predictive.mean},
          {"sd", predictive.sd},
          {"low", predictive.cdf.quantile(low_share)},
          {"high", predictive.cdf.quantile(high_share)},
          {"pmf", predictive.pmf.empty() ? Json() : Json(predictive.pmf)}};
}

Json describe(const Wait& wait) {
  return {{"mean", wait.mean}, {"median", wait.median}, {"low", wait.low}, {"high", wait.high}};
}

template <class Part>
Json describe(const std::optional<Part>& part) {
  return part ? describe(*part) : Json();
}

Json describe_grid(const Fit& fit, const Problem& problem) {
  std::vector<double> hypotheses = problem.hypotheses, credences = fit.credences;
  if (problem.density) {
    for (const auto& [point, credence] : fit.belief.grid->atoms()) {
      // Far out in a tail, neighbours can round to the same number.
      if (hypotheses.empty() || point.value > hypotheses.back()) {
        hypotheses.push_back(point.value);
        credences.push_back(0);
      }
      credences.back() += credence;
    }
  }
  Json json = describe(fit.grid);
  json["hypotheses"] = hypotheses;
  json["credence"] = credences;
  json["history"] = or_null(fit.history);
  return json;
}

Json describe(const Comparison& pair, const Problem& problem) {
  return {{"a", problem.data[pair.a].name},
          {"b", problem.data[pair.b].name},
          {"superior", pair.superior},
          {"win", pair.win},
          {"tie", pair.tie},
          {"lose", pair.lose},
          {"first_event", or_null(pair.first_event)},
          {"win_with_overtime", or_null(pair.win_with_overtime)}};
}

}  // namespace

std::string json_report(const Inference& inference) {
  const Problem& problem = inference.problem;
  const Json prior_predictive = describe(inference.prior_predictive);
  Json report{{"data", Json::object()}, {"pairs", Json::array()}, {"failures", inference.failures}};
  for (std::size_t i = 0; i < inference.fits.size(); ++i) {
    const Fit& fit = inference.fits[i];
    report["data"][problem.data[i].name] = {{"observations", problem.data[i].observations.size()},
                                            {"exact", describe(fit.exact)},
                                            {"grid", describe_grid(fit, problem)},
                                            {"mcmc", describe(fit.mcmc)},
                                            {"prior_predictive", prior_predictive},
                                            {"predictive", describe(fit.predictive)},
                                            {"wait", describe(fit.wait)}};
  }
  for (const Comparison& pair : inference.pairs) report["pairs"].push_back(describe(pair, problem));
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace credence::infer
