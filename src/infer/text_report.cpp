// The report for people: one table for each data set, then the pairs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"
#include "infer/report.hpp"

namespace credence::infer {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t most_pairs = 50, most_columns = 8, most_steps = 10;

// The first column to the left and the others to the right.
std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("  {:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::string chance(double value) { return fmt::format("{:.6f}", value); }

// With enough digits to show a difference that is small beside the sd.
Row spread_row(const std::string& label, double mean, double sd, double low, double high) {
  const double sharpness = sd > 0 ? std::log10(std::abs(mean) / sd) : 0;
  const int digits = int(math::clamp(sharpness + 4, 6, 17));
  const auto number = [&](double value) { return fmt::format("{:.{}g}", value, digits); };
  return {label, number(mean), fmt::format("{:.6g}", sd), number(low), number(high)};
}

Row row_of(const std::string& label, const Summary& summary) {
  Row row = spread_row(label, summary.mean, summary.sd, summary.low, summary.high);
  for (const double share : summary.below) row.push_back(chance(share));
  return row;
}

Row row_of(const std::string& label, const Predictive& next) {
  return spread_row(label, next.mean, next.sd, next.cdf.quantile(low_share),
                    next.cdf.quantile(high_share));
}

std::string history_table(const Fit& fit, const Problem& problem, const DataSet& data) {
  if (problem.density || problem.hypotheses.size() > most_columns) return "";
  std::vector<Row> rows{{"credence in"}};
  for (const double hypothesis : problem.hypotheses) rows[0].push_back(fmt::to_string(hypothesis));
  const auto add = [&](const std::string& label, const std::vector<double>& credences) {
    rows.push_back({label});
    for (const double credence : credences) rows.back().push_back(chance(credence));
  };
  add("at first", Credences(problem).now());
  if (fit.history && fit.history->size() <= most_steps) {
    for (std::size_t i = 0; i < fit.history->size(); ++i) {
      add(fmt::format("after {}", data.observations[i]), (*fit.history)[i]);
    }
  } else {
    add("at last", fit.credences);
  }
  return '\n' + aligned(rows);
}

std::string data_set_report(const Inference& inference, std::size_t index) {
  const Problem& problem = inference.problem;
  const DataSet& data = problem.data[index];
  const Fit& fit = inference.fits[index];
  const std::string parameter = problem.experiment.parameter();
  std::vector<Row> rows{{"", "mean", "sd", "2.5%", "97.5%"}};
  for (const double x : problem.below) rows[0].push_back(fmt::format("P(< {})", x));
  rows.push_back(row_of("prior predictive", inference.prior_predictive));
  if (fit.exact) rows.push_back(row_of(parameter + ", exact", *fit.exact));
  rows.push_back(row_of(parameter + ", grid", fit.grid));
  if (fit.mcmc) rows.push_back(row_of(parameter + ", MCMC", fit.mcmc->summary));
  rows.push_back(row_of("next observation", fit.predictive));

  std::string text = fmt::format("{}: {}\n{}", data.name,
                                 counted(data.observations.size(), "observation"), aligned(rows));
  if (fit.wait) {
    text += fmt::format(
        "  wait for the next event: mean {:.4g}, median {:.4g}, 95% from {:.4g} to {:.4g}\n",
        fit.wait->mean, fit.wait->median, fit.wait->low, fit.wait->high);
  }
  if (fit.mcmc) {
    const auto [r_hat, ess] = fit.mcmc->chains.mixing;
    text += fmt::format("  MCMC: R-hat {}, effective sample size {:.0f}\n",
                        std::isnan(r_hat) ? "undefined" : fmt::format("{:.4f}", r_hat), ess);
  }
  return text + history_table(fit, problem, data);
}

std::string pairs_report(const Inference& inference) {
  const auto& pairs = inference.pairs;
  std::vector<Row> rows{{"", "superior", "win", "tie", "lose"}};
  if (pairs[0].first_event) rows[0].insert(rows[0].end(), {"first event", "win with overtime"});
  for (const Comparison& pair : std::span(pairs).first(std::min(pairs.size(), most_pairs))) {
    const auto& data = inference.problem.data;
    rows.push_back({data[pair.a].name + " against " + data[pair.b].name, chance(pair.superior),
                    chance(pair.win), chance(pair.tie), chance(pair.lose)});
    for (const auto& value : {pair.first_event, pair.win_with_overtime}) {
      if (value) rows.back().push_back(chance(*value));
    }
  }
  std::string text = "Pairs\n" + aligned(rows);
  if (pairs.size() <= most_pairs) return text;
  return text + fmt::format("  --json has all {}\n", counted(pairs.size(), "pair"));
}

}  // namespace

std::string text_report(const Inference& inference) {
  std::vector<std::string> parts;
  parts.reserve(inference.fits.size() + 2);
  for (std::size_t i = 0; i < inference.fits.size(); ++i) {
    parts.push_back(data_set_report(inference, i));
  }
  if (!inference.pairs.empty()) parts.push_back(pairs_report(inference));
  if (inference.problem.density && inference.failures.empty()) {
    parts.emplace_back("The methods agree and the chains mix.\n");
  }
  return fmt::to_string(fmt::join(parts, "\n"));
}

}  // namespace credence::infer
