#include "study/summary.hpp"

#include <algorithm>

namespace credence {
namespace {

using SummaryKind = Summary::Column::Kind;

constexpr std::array verdict_columns{StoredResult::correct, StoredResult::wrong,
                                     StoredResult::polarized, StoredResult::undecided};

// The verdicts, the measures and the times, which is the order of `ConditionTotals::row`.
std::vector<Summary::Column> summary_columns(const std::vector<StoredResult::Measure>& measures) {
  std::vector<Summary::Column> columns;
  columns.reserve(verdict_columns.size() + measures.size());
  for (const auto verdict : verdict_columns) {
    columns.push_back({StoredResult::verdict_names[verdict], SummaryKind::verdict});
  }
  columns.push_back({"ever_correct", SummaryKind::verdict});
  for (const auto& [name, least, most] : measures) {
    columns.push_back({name, most == 1 ? SummaryKind::share : SummaryKind::number});
  }
  columns.push_back({"stopped", SummaryKind::share});
  for (const char* name : {"steps_to_stop", "median_steps", "steps_to_correct"}) {
    columns.push_back({name, SummaryKind::number});
  }
  return columns;
}

/// Adds up the replicates of one condition.
class ConditionTotals {
 public:
  ConditionTotals(const StoredResult& result, std::size_t condition)
      : result_(result), condition_(result.conditions[condition]), means_(result.measures.size()) {}

  void add(const StoredResult::Ending& ending) {
    failed_ += ending.failed;
    if (ending.failed || !ending.has_agents) return;
    ++count_;
    if (ending.verdict != StoredResult::no_verdict) ++verdicts_.at(ending.verdict);
    for (std::size_t m = 0; m < means_.size(); ++m) means_[m].add(ending.measures[m]);
    const auto time = double(ending.last_step - condition_.last_event);
    const bool stopped = ending.last_step < result_.steps;
    if (stopped) {
      stop_times_.push_back(time);
      to_stop_.add(time);
    }
    if (ending.verdict == StoredResult::correct) {
      to_correct_.add(time);
    } else if (!stopped) {
      ++still_open_;
    }
  }

  Summary::Row row() && {
    Summary::Row row{.replicates = count_, .failed = failed_};
    const auto add = [&](bool given, const Estimate& estimate) {
      row.estimates.push_back(given ? estimate : Estimate());
    };
    const auto share = [&](auto verdict) { return share_estimate(verdicts_[verdict], count_); };
    const std::string& stop_at = condition_.stop_at;
    const bool stops = !stop_at.empty();
    // Only these stop at the moment of being correct, and they go by the whole population.
    const bool times_correct = (stop_at == "final" || stop_at == "correct") && !result_.is_group;

    for (const auto verdict : verdict_columns) {
      add(condition_.gives[verdict] && !condition_.ends_unevenly, share(verdict));
    }
    add(times_correct && stop_at == "correct", share(StoredResult::correct));
    for (std::size_t m = 0; m < means_.size(); ++m) {
      add(true, means_[m].estimate(result_.measures[m].least, result_.measures[m].most));
    }
    row.needs_more_steps = stops && are_many(count_ - to_stop_.count());
    add(stops, share_estimate(to_stop_.count(), count_));
    add(!row.needs_more_steps, to_stop_.estimate(0));
    add(true, median_estimate(std::move(stop_times_), count_));
    if (times_correct && !are_many(still_open_)) row.timed_correct = to_correct_.count();
    add(row.timed_correct > 0, to_correct_.estimate(0));
    return row;
  }

 private:
  bool are_many(std::uint64_t cut_off) const { return 100 * cut_off > count_; }

  const StoredResult& result_;
  const StoredResult::Condition& condition_;
  std::uint64_t count_ = 0, failed_ = 0;
  std::uint64_t still_open_ = 0;  // at the step limit, and not correct
  std::array<std::uint64_t, 4> verdicts_{};
  std::vector<RunningMean> means_;
  RunningMean to_stop_, to_correct_;
  std::vector<double> stop_times_;
};

// Under a tolerance, `correct` says as much about the tolerance as about the agents.
void put_measures_first(Summary& summary, std::size_t measures) {
  const auto rotate = [=](auto& cells) {
    const auto first_measure = cells.begin() + verdict_columns.size() + 1;
    std::rotate(cells.begin(), first_measure, first_measure + std::ptrdiff_t(measures));
  };
  rotate(summary.columns);
  for (Summary::Row& row : summary.rows) rotate(row.estimates);
}

}  // namespace

Summary summarise(const StoredResult& result) {
  Summary summary{.columns = summary_columns(result.measures)};
  summary.rows.assign(result.conditions.size(),
                      {.estimates = std::vector<Estimate>(summary.columns.size())});
  std::optional<ConditionTotals> totals;
  result.for_each_ending([&](const StoredResult::Ending& ending) {
    if (!totals) totals.emplace(result, ending.condition);
    totals->add(ending);
    if (ending.replicate + 1 < result.conditions[ending.condition].done) return;
    summary.rows[ending.condition] = std::move(*totals).row();
    totals.reset();
  });
  if (!std::ranges::all_of(result.conditions, &StoredResult::Condition::leads_with_verdicts)) {
    put_measures_first(summary, result.measures.size());
  }
  return summary;
}

bool is_summary_column(const std::string& name) {
  constexpr std::array plain{"replicates", "failed", "steps_to_correct_replicates", "partial"};
  const auto has_name = [&](const Summary::Column& column) {
    return name == column.name || name == column.name + "_low" || name == column.name + "_high";
  };
  return std::ranges::count(plain, name) > 0 ||
         std::ranges::any_of(summary_columns(StoredResult::own_measures()), has_name);
}

}  // namespace credence
