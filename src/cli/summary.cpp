// `credence summary`: the figures, and under them what a reader must know about them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <credence/math.hpp>
#include <map>

#include "cli/commands.hpp"
#include "cli/summary_output.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

using Remarks = std::vector<std::string>;

// "social.rule = linear: ", by the axes on which these conditions agree and others differ.
std::string shared_labels(const StoredResult& result, const std::vector<std::size_t>& conditions) {
  std::vector<std::string> shared;
  for (const StoredResult::Axis& axis : result.axes) {
    const std::string first = label_text(axis.labels[conditions[0]]);
    const auto agrees = [&](const Setting::Value& label) { return label_text(label) == first; };
    if (std::ranges::all_of(conditions, [&](std::size_t c) { return agrees(axis.labels[c]); }) &&
        !std::ranges::all_of(axis.labels, agrees)) {
      shared.push_back(axis.name + " = " + first);
    }
  }
  if (shared.empty()) return fmt::format("in {}: ", counted(conditions.size(), "condition"));
  return fmt::format("{}: ", fmt::join(shared, ", "));
}

void state_criteria(const StoredResult& result, Remarks& remarks) {
  constexpr std::size_t most = 8;
  std::map<std::string_view, std::vector<std::size_t>> users;
  std::vector<std::string_view> criteria;  // in order of first use
  for (std::size_t c = 0; c < result.criteria.size(); ++c) {
    std::vector<std::size_t>& conditions = users[result.criteria[c]];
    if (conditions.empty() && !result.criteria[c].empty())
      criteria.emplace_back(result.criteria[c]);
    conditions.push_back(c);
  }
  for (const std::string_view text : std::span(criteria).first(std::min(most, criteria.size()))) {
    remarks.push_back((users.size() > 1 ? shared_labels(result, users[text]) : "").append(text));
  }
  if (criteria.size() > most) {
    remarks.push_back(fmt::format("... and {} more criteria, in the result's variable `criterion`",
                                  criteria.size() - most));
  }
}

void explain_stops(const StoredResult& result, Remarks& remarks) {
  const auto any = [&](auto test) { return std::ranges::any_of(result.conditions, test); };
  using Condition = StoredResult::Condition;
  if (!result.is_group && any([](const Condition& c) { return c.stop_at == "correct"; })) {
    remarks.emplace_back("ever_correct: all were right at some step, perhaps only in passing");
  }
  if (any(&Condition::ends_unevenly)) {
    remarks.emplace_back(
        "no final figures where replicates stop at different stages of learning: compare those "
        "in a run without outcome.stop");
  }
  if (any([](const Condition& c) { return !c.stop_at.empty() && c.last_event > 0; })) {
    remarks.emplace_back("times count from the last event");
  }
  if (result.is_group && any([](const Condition& c) { return !c.stop_at.empty(); })) {
    remarks.emplace_back(
        "replicates stop by the whole population, so the times are not the group's");
  }
}

void explain_gaps(const StoredResult& result, const Summary& summary, Remarks& remarks) {
  std::uint64_t failed = 0, without_agents = 0;
  for (std::size_t c = 0; c < summary.rows.size(); ++c) {
    const Summary::Row& row = summary.rows[c];
    failed += row.failed;
    without_agents += result.conditions[c].done - row.failed - row.replicates;
  }
  if (const auto slow = std::ranges::count_if(summary.rows, &Summary::Row::needs_more_steps)) {
    remarks.push_back(
        fmt::format("no mean time for {} in which over 1% reached the step limit: raise steps",
                    counted(slow, "condition")));
  }
  if (failed > 0) {
    remarks.push_back(fmt::format("the figures leave out {} that failed, and may be biased by that",
                                  counted(failed, "replicate")));
  }
  if (without_agents > 0) {
    remarks.push_back(fmt::format("the figures leave out {} in which {}",
                                  counted(without_agents, "replicate"),
                                  result.is_group ? "the group is empty" : "no agent counts"));
  }
}

// Verdicts that are true by their definition, but suggest something that did not happen.
void explain_verdicts(const StoredResult& result, const Summary& summary, Remarks& remarks) {
  constexpr double many_clusters = 5;
  std::uint64_t untried = 0, fragmented = 0;
  for (std::size_t c = 0; c < summary.rows.size(); ++c) {
    const auto figure = [&](std::string_view name) {
      const auto column = std::ranges::find(summary.columns, name, &Summary::Column::name);
      return summary.rows[c].estimates.at(column - summary.columns.begin()).value;
    };
    if (!result.is_group && figure("wrong") == 1 && result.keeps_priors(c)) ++untried;
    if (figure("polarized") > 0 && figure("clusters") >= many_clusters) ++fragmented;
  }
  if (untried > 0) {
    remarks.push_back(fmt::format(
        "wrong from the start in {}, where beliefs never left the priors: in a bandit, a greedy "
        "agent tries an arm only if its prior mean is the highest, and above world.known",
        counted(untried, "condition")));
  }
  if (fragmented > 0) {
    remarks.push_back(
        fmt::format("polarized means any number of camps: with {} or more clusters in {}, opinion "
                    "is fragmented",
                    many_clusters, counted(fragmented, "condition")));
  }
}

void say_which_run(const StoredResult& result, Remarks& remarks) {
  if (result.partial) {
    std::uint64_t done = 0;
    for (const StoredResult::Condition& condition : result.conditions) done += condition.done;
    remarks.push_back(fmt::format(
        "partial: {} of {}, those before each condition's first unfinished one at the last "
        "checkpoint",
        done, counted(result.replicates * result.conditions.size(), "replicate")));
  }
  if (result.successor) {
    remarks.push_back(
        fmt::format("this is the older result, started {}; the run that is to replace it is "
                    "unfinished, and `credence summary {}` shows that one",
                    result.started, result.successor->string()));
  }
}

// A network that is sure at once stops with rougher beliefs, and would look the least accurate.
void hide_beliefs_at_verdicts(const StoredResult& result, Summary& summary) {
  constexpr std::array of_beliefs{"error", "crowd_error", "spread", "mean_belief"};
  for (std::size_t column = 0; column < summary.columns.size(); ++column) {
    if (std::ranges::count(of_beliefs, summary.columns[column].name) == 0) continue;
    for (std::size_t c = 0; c < summary.rows.size(); ++c) {
      if (result.conditions[c].ends_at_verdict) summary.rows[c].estimates[column] = {};
    }
  }
}

// Agents who agree can still differ in their last bits.
void hide_rounding(Summary& summary) {
  const auto column = [&](std::string_view name) {
    return std::ranges::find(summary.columns, name, &Summary::Column::name) -
           summary.columns.begin();
  };
  for (Summary::Row& row : summary.rows) {
    Estimate& spread = row.estimates.at(column("spread"));
    const double mean = row.estimates.at(column("mean_belief")).value;
    if (spread.value < math::tie * std::abs(mean)) spread = {0, std::nan(""), std::nan("")};
  }
}

}  // namespace

void summary_command(const SummaryArguments& arguments) {
  const StoredResult result(arguments.result, arguments.group);
  Remarks remarks;
  state_criteria(result, remarks);
  explain_stops(result, remarks);
  if (result.has_moving_truth()) {
    remarks.emplace_back("the truth changes: errors and verdicts are those of the last step alone");
  }
  const bool is_data = arguments.json || arguments.csv;
  if (arguments.replicates) {
    print_replicates(result);
  } else {
    Summary summary = summarise(result);
    explain_verdicts(result, summary, remarks);
    explain_gaps(result, summary, remarks);
    const std::size_t rows = summary.rows.size(), shown = std::min(rows, arguments.most_rows);
    if (is_data) {
      print_summary_data(result, summary, arguments.json ? DataFormat::json : DataFormat::csv);
    } else {
      hide_beliefs_at_verdicts(result, summary);
      hide_rounding(summary);
      print_summary_table(result, summary, shown);
    }
    if (shown < rows)
      fmt::print("... and {} more, which `credence summary` prints\n", rows - shown);
  }
  say_which_run(result, remarks);
  for (const std::string& remark : remarks)
    is_data ? print_note(remark) : fmt::print("{}\n", remark);
}

}  // namespace credence
