// What the -o file holds: the draws and the data, and curves that are ready to plot.
#include <algorithm>

#include "infer/report.hpp"

namespace credence::infer {
namespace {

using Values = std::vector<double>;
using Group = InferenceData::Group;

constexpr std::size_t points = 200;
constexpr double unplotted = 0.0005;  // the share of each tail that a curve may leave out

void append(Values& all, const Values& more) { all.insert(all.end(), more.begin(), more.end()); }

Values evenly(double low, double high, std::size_t count) {
  Values values(count, high);
  for (std::size_t i = 0; i + 1 < count; ++i) {
    values[i] = low + (high - low) * double(i) / double(count - 1);
  }
  return values;
}

Group draws_group(const Inference& inference) {
  const std::size_t sets = inference.fits.size();
  Values draws(chain_count * draws_per_chain * sets);
  for (std::size_t set = 0; set < sets; ++set) {
    const auto& mcmc = inference.fits[set].mcmc;
    for (std::size_t i = 0; mcmc && i < mcmc->chains.draws.size(); ++i) {
      draws[i * sets + set] = mcmc->chains.draws[i];
    }
  }
  return {"posterior",
          {{"chain", chain_count}, {"draw", draws_per_chain}},
          {{inference.problem.experiment.parameter(),
            "posterior draws",
            {"chain", "draw", "data_set"},
            std::move(draws)}}};
}

Group data_group(const Problem& problem) {
  Values observed, sizes, owners;
  for (std::size_t set = 0; set < problem.data.size(); ++set) {
    append(observed, problem.data[set].observations);
    append(sizes, problem.data[set].sizes);
    owners.resize(observed.size(), double(set));
  }
  return {"observed_data",
          {{"observation", observed.size()}},
          {{"observed", "observations, by data set", {"observation"}, std::move(observed)},
           {problem.experiment.size_name(), "size of each", {"observation"}, std::move(sizes)},
           {"data_set_index", "position in data_set", {"observation"}, std::move(owners), true}}};
}

// A density may be infinite at an end, so the curves are means over cells, like a histogram.
template <class Distribution>
Values cell_densities(const Distribution& distribution, const Values& edges) {
  Values densities;
  double before = distribution.below(edges[0]);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const double after = distribution.below(edges[i]), width = edges[i] - edges[i - 1];
    densities.push_back(width > 0 ? math::max(0, after - before) / width : 0);
    before = after;
  }
  return densities;
}

Values cell_edges(const Grid& grid) {
  const double low = std::min(grid.quantile(unplotted), grid.mean() - 3 * grid.sd());
  const double high = std::max(grid.quantile(1 - unplotted), grid.mean() + 3 * grid.sd());
  return evenly(std::max(low, grid.atoms().front().point.value),
                std::min(high, grid.atoms().back().point.value), points + 1);
}

Group densities_group(const Inference& inference) {
  Values centres, prior, grid, exact;
  for (const Fit& fit : inference.fits) {
    const Values edges = cell_edges(*fit.belief.grid);
    for (std::size_t i = 0; i < points; ++i) centres.push_back((edges[i] + edges[i + 1]) / 2);
    append(prior, cell_densities(*inference.prior.grid, edges));
    append(grid, cell_densities(*fit.belief.grid, edges));
    if (fit.belief.exact) append(exact, cell_densities(*fit.belief.exact, edges));
  }
  const std::vector<std::string> axes{"data_set", "point"};
  Group group{"densities",
              {{"point", points}},
              {{"parameter", inference.problem.experiment.parameter(), axes, centres},
               {"prior", "prior density", axes, prior},
               {"grid", "posterior density on the grid", axes, grid}}};
  if (!exact.empty()) group.variables.push_back({"exact", "conjugate density", axes, exact});
  return group;
}

Group credences_group(const Inference& inference) {
  const Problem& problem = inference.problem;
  Values credences;
  for (const Fit& fit : inference.fits) append(credences, fit.credences);
  return {"credences",
          {{"point", problem.hypotheses.size()}},
          {{"parameter", problem.experiment.parameter(), {"point"}, problem.hypotheses},
           {"prior", "prior credence", {"point"}, Credences(problem).now()},
           {"grid", "posterior credence", {"data_set", "point"}, credences}}};
}

struct CdfCurves {
  Values observed, shares;

  void add(const Cdf& cdf) {
    for (const double x : evenly(cdf.quantile(unplotted), cdf.quantile(1 - unplotted), points)) {
      observed.push_back(cdf.whole() ? std::round(x) : x);
      shares.push_back(cdf(observed.back()));
    }
  }
};

Group predictive_group(const Inference& inference) {
  CdfCurves prior, posterior;
  prior.add(inference.prior_predictive.cdf);
  for (const Fit& fit : inference.fits) posterior.add(fit.predictive.cdf);
  return {"predictive_cdfs",
          {{"point", points}},
          {{"prior_observed", "observation", {"point"}, prior.observed},
           {"prior_cdf", "prior chance of at most that", {"point"}, prior.shares},
           {"observed", "next observation", {"data_set", "point"}, posterior.observed},
           {"cdf", "posterior chance of at most that", {"data_set", "point"}, posterior.shares}}};
}

}  // namespace

InferenceData inference_data(const Inference& inference, const std::string& settings,
                             const std::string& report) {
  const Problem& problem = inference.problem;
  InferenceData file;
  file.attributes = {
      {"parameter", problem.experiment.parameter()}, {"settings", settings}, {"report", report}};
  for (const DataSet& data : problem.data) file.data_sets.push_back(data.name);
  if (problem.density) file.groups.push_back(draws_group(inference));
  file.groups.push_back(problem.density ? densities_group(inference) : credences_group(inference));
  file.groups.push_back(predictive_group(inference));
  Group data = data_group(problem);
  if (!data.variables[0].values.empty()) file.groups.push_back(std::move(data));
  return file;
}

}  // namespace credence::infer
