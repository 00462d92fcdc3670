// The summary, and the table of replicates, as JSON or CSV to compute with.
#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/summary_output.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

/// Prints rows as they come, since a large study has millions of cells.
class RowPrinter {
 public:
  RowPrinter(const StoredResult& result, std::vector<std::string> names, DataFormat format)
      : result_(result), is_json_(format == DataFormat::json) {
    for (const StoredResult::Axis& axis : result.axes) names_.push_back(axis.name);
    for (std::string& name : names) {
      // An axis may have the name of a network measure, or of a column that is newer than it.
      while (std::ranges::count(names_, name) > 0) name += "_measured";
      names_.push_back(name);
    }
    for (std::string& name : names_) name = quoted(name);
    is_json_ ? fmt::print("[") : fmt::print("{}\n", fmt::join(names_, ","));
  }

  void start_row(std::size_t condition) {
    line_ = !is_json_ ? "" : cells_ == 0 ? "\n  {" : ",\n  {";
    cells_ = 0;
    for (const StoredResult::Axis& axis : result_.axes) {
      const Setting::Value& label = axis.labels[condition];
      if (const auto* words = std::get_if<std::string>(&label)) {
        text(*words);
      } else if (const auto* real = std::get_if<double>(&label)) {
        number(*real);
      } else {
        plain(label_text(label));
      }
    }
  }

  void plain(std::string_view cell) {
    if (cells_ > 0) line_ += ',';
    if (is_json_) line_.append("\n    ").append(names_[cells_]).append(": ");
    line_ += cell;
    ++cells_;
  }
  void null() { plain(is_json_ ? "null" : ""); }
  void text(const std::string& words) { plain(quoted(words)); }
  void flag(bool value) { plain(value ? "true" : "false"); }
  void count(std::uint64_t value) { plain(fmt::format_int(value).c_str()); }

  void number(double value) {
    if (!std::isfinite(value)) return null();
    std::array<char, 32> room{};
    const std::string_view digits(room.data(),
                                  fmt::format_to(room.data(), FMT_COMPILE("{}"), value));
    plain(digits);
    if (digits.find_first_of(".e") == std::string_view::npos) line_ += ".0";  // to be read as real
  }

  void end_row() { fmt::print("{}{}", line_, is_json_ ? "\n  }" : "\n"); }
  void end_table() const { fmt::print("{}", is_json_ ? "\n]\n" : ""); }

 private:
  std::string quoted(const std::string& words) const {
    return is_json_ ? nlohmann::json(words).dump() : csv_text(words);
  }

  const StoredResult& result_;
  bool is_json_;
  std::vector<std::string> names_;
  std::string line_;
  std::size_t cells_ = 0;  // of this row so far
};

// A replicate that misses the only verdict on offer gets a word too. R and pandas would leave an
// empty cell out of the count, and find all the rest correct.
std::string outcome_in_words(const StoredResult& result, const StoredResult::Ending& ending) {
  const StoredResult::Condition& condition = result.conditions[ending.condition];
  if (ending.failed) return "failed";
  if (!ending.has_agents) return "";
  if (condition.ends_unevenly) {
    if (condition.stop_at != "correct" || result.is_group) return "";
    return ending.verdict == StoredResult::correct ? "ever_correct" : "never_correct";
  }
  if (ending.verdict != StoredResult::no_verdict) {
    return StoredResult::verdict_names.at(ending.verdict);
  }
  if (condition.gives[StoredResult::correct]) return "not_correct";
  return condition.gives[StoredResult::polarized] ? "not_polarized" : "";
}

}  // namespace

void print_summary_data(const StoredResult& result, const Summary& summary, DataFormat format) {
  std::vector<std::string> names{"replicates", "failed"};
  for (const Summary::Column& column : summary.columns) {
    for (const char* end : {"", "_low", "_high"}) names.push_back(column.name + end);
  }
  names.insert(names.end(), {"steps_to_correct_replicates", "partial"});
  RowPrinter printer(result, std::move(names), format);
  for (std::size_t c = 0; c < summary.rows.size(); ++c) {
    const Summary::Row& row = summary.rows[c];
    printer.start_row(c);
    printer.count(row.replicates);
    printer.count(row.failed);
    for (const auto& [value, low, high] : row.estimates) {
      for (const double figure : {value, low, high}) printer.number(figure);
    }
    printer.count(row.timed_correct);
    printer.flag(result.partial);
    printer.end_row();
  }
  printer.end_table();
}

void print_replicates(const StoredResult& result) {
  std::vector<std::string> names{"condition", "replicate", "outcome", "last_step", "stopped"};
  for (const StoredResult::Measure& measure : result.measures) names.push_back(measure.name);
  names.insert(names.end(), result.metrics.begin(), result.metrics.end());
  RowPrinter printer(result, std::move(names), DataFormat::csv);
  const auto print = [&](const StoredResult::Ending& ending) {
    printer.start_row(ending.condition);
    printer.count(ending.condition);
    printer.count(ending.replicate);
    printer.text(outcome_in_words(result, ending));
    printer.count(ending.last_step);
    printer.count(!ending.failed && ending.last_step < result.steps);
    for (const double value : ending.measures) printer.number(value);
    for (const double value : ending.metrics) printer.number(value);
    printer.end_row();
  };
  result.for_each_ending(print, /*with_metrics=*/true);
}

}  // namespace credence
