// `credence summary`: a table to read, or JSON or CSV to compute with.
#include "study/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "core/text.hpp"

namespace credence {
namespace {

using Json = nlohmann::ordered_json;
using Cells = std::vector<std::string>;

Json json_of(const Setting::Value& label) {
  if (const auto* flag = std::get_if<bool>(&label)) return *flag;
  if (const auto* whole = std::get_if<std::int64_t>(&label)) return *whole;
  if (const auto* real = std::get_if<double>(&label)) return *real;
  return std::get<std::string>(label);
}

Json json_of(const Summary& summary, const Summary::Row& row) {
  const auto number = [](double value) { return std::isnan(value) ? Json() : Json(value); };
  Json object = Json::object();
  for (std::size_t a = 0; a < summary.axes.size(); ++a)
    object[summary.axes[a]] = json_of(row.labels[a]);
  object["replicates"] = row.replicates;
  for (std::size_t e = 0; e < estimate_names.size(); ++e) {
    const std::string name = estimate_names[e];
    object[name] = number(row.estimates[e].value);
    object[name + "_low"] = number(row.estimates[e].low);
    object[name + "_high"] = number(row.estimates[e].high);
  }
  object["partial"] = summary.partial;
  return object;
}

void print_json(const Summary& summary) {
  Json rows = Json::array();
  for (const Summary::Row& row : summary.rows) rows.push_back(json_of(summary, row));
  fmt::print("{}\n", rows.dump(2));
}

void print_csv(const Summary& summary) {
  for (const Summary::Row& row : summary.rows) {
    Cells names, cells;
    const Json object = json_of(summary, row);
    for (const auto& [name, value] : object.items()) {
      names.push_back(csv_text(name));
      cells.push_back(value.is_string() ? csv_text(value.get<std::string>())
                      : value.is_null() ? ""
                                        : value.dump());
    }
    if (&row == summary.rows.data()) fmt::print("{}\n", fmt::join(names, ","));
    fmt::print("{}\n", fmt::join(cells, ","));
  }
}

std::string format_estimate(const Estimate& estimate, bool is_share) {
  const auto figure = [&](double x) {
    return is_share     ? fmt::format("{:.3f}", x)
           : x >= 999.5 ? fmt::format("{:.0f}", x)
                        : fmt::format("{:.3g}", x);
  };
  if (std::isnan(estimate.value)) return "-";
  if (std::isnan(estimate.low)) return figure(estimate.value);
  return fmt::format("{} [{}, {}]", figure(estimate.value), figure(estimate.low),
                     figure(estimate.high));
}

// Leaves out the outcomes that never occur and the figures that no condition has.
std::vector<Cells> table_of(const Summary& summary, std::size_t rows) {
  std::vector<Cells> table(rows + 1);
  table[0] = summary.axes;
  table[0].emplace_back("replicates");
  for (std::size_t r = 0; r < rows; ++r) {
    for (const Setting::Value& label : summary.rows[r].labels) {
      const Json value = json_of(label);
      table[r + 1].push_back(value.is_string()         ? value.get<std::string>()
                             : value.is_number_float() ? fmt::to_string(value.get<double>())
                                                       : value.dump());
    }
    table[r + 1].push_back(std::to_string(summary.rows[r].replicates));
  }
  for (std::size_t e = 0; e < estimate_names.size(); ++e) {
    const bool is_share = e < 4;
    const auto shown = [&](const Summary::Row& row) {
      return is_share && e > 0 ? row.estimates[e].value > 0 : !std::isnan(row.estimates[e].value);
    };
    if (std::ranges::none_of(summary.rows, shown)) continue;
    table[0].emplace_back(estimate_names[e]);
    for (std::size_t r = 0; r < rows; ++r) {
      table[r + 1].push_back(format_estimate(summary.rows[r].estimates[e], is_share));
    }
  }
  return table;
}

void print_table(const std::vector<Cells>& table) {
  std::vector<std::size_t> widths(table[0].size());
  for (const Cells& row : table) {
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  for (const Cells& row : table) {
    for (std::size_t c = 0; c + 1 < row.size(); ++c) fmt::print("{:<{}}  ", row[c], widths[c]);
    fmt::print("{}\n", row.back());
  }
}

Cells remarks_on(const Summary& summary) {
  Cells remarks;
  std::uint64_t done = 0;
  for (const Summary::Row& row : summary.rows) done += row.replicates;
  if (summary.partial) {
    remarks.push_back(fmt::format(
        "partial: {} of {} were done at the last checkpoint, and quick ones finish first", done,
        counted(summary.planned_replicates * summary.rows.size(), "replicate")));
  }
  if (const auto slow = std::ranges::count_if(summary.rows, &Summary::Row::needs_more_steps)) {
    remarks.push_back(fmt::format("no steps_to_correct for {} with over 1% undecided: raise steps",
                                  counted(slow, "condition")));
  }
  return remarks;
}

}  // namespace

void summary_command(const SummaryArguments& arguments) {
  const Summary summary = summarise(arguments.result);
  if (arguments.json || arguments.csv) {
    arguments.json ? print_json(summary) : print_csv(summary);
    for (const std::string& remark : remarks_on(summary)) print_note(remark);
    return;
  }
  const std::size_t rows = std::min(summary.rows.size(), arguments.most_rows);
  print_table(table_of(summary, rows));
  if (rows < summary.rows.size()) {
    fmt::print("... and {} more, which `credence summary` prints\n", summary.rows.size() - rows);
  }
  for (const std::string& remark : remarks_on(summary)) fmt::print("{}\n", remark);
}

}  // namespace credence
