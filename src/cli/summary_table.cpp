// The summary as a table to read.
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/summary_output.hpp"

namespace credence {
namespace {

/// A heading, and a cell for each condition.
struct TableColumn {
  std::vector<std::string> cells;
  std::size_t width = 0;

  explicit TableColumn(const std::string& heading) { add(heading); }
  void add(std::string cell) {
    width = std::max(width, cell.size());
    cells.push_back(std::move(cell));
  }
};

int decade_of(double x) { return x == 0 ? 0 : int(std::floor(std::log10(std::abs(x)))); }

// Three digits, and more where the ends of the interval would look alike.
std::string format_estimate(const Estimate& estimate, bool is_share) {
  const auto [value, low, high] = estimate;
  if (!std::isfinite(value)) return "-";
  const int decade = decade_of(value);
  int last_digit = is_share ? -3 : value == 0 ? 0 : decade - 2;
  if (high - low > 1e-9 * std::abs(value)) {  // anything less is rounding
    last_digit = std::min(last_digit, decade_of((high - low) / 2));
  }
  const bool is_plain = is_share || (decade >= -4 && decade < 12);
  const auto figure = [&](double x) {
    return is_plain ? fmt::format("{:.{}f}", x, std::max(0, -last_digit))
                    : fmt::format("{:.{}e}", x, decade - last_digit);
  };
  if (std::isnan(low)) return figure(value);
  return fmt::format("{} [{}, {}]", figure(value), figure(low),
                     std::isnan(high) ? "?" : figure(high));
}

// Leaves out the figures that no condition has, and the ways to go wrong that never occur.
bool is_worth_showing(const Summary& summary, std::size_t column) {
  const auto& [name, kind] = summary.columns[column];
  const bool only_if_seen = kind == Summary::Column::Kind::verdict && !name.ends_with("correct");
  return std::ranges::any_of(summary.rows, [&](const Summary::Row& row) {
    const double value = row.estimates[column].value;
    return only_if_seen ? value > 0 : !std::isnan(value);
  });
}

std::vector<TableColumn> figure_columns(const Summary& summary, std::size_t rows) {
  std::vector<TableColumn> columns;
  const auto add = [&](const std::string& heading, auto cell_of) {
    TableColumn& column = columns.emplace_back(heading);
    for (std::size_t r = 0; r < rows; ++r) column.add(cell_of(summary.rows[r]));
  };
  add("replicates", [](const Summary::Row& row) { return std::to_string(row.replicates); });
  if (std::ranges::any_of(summary.rows, &Summary::Row::failed)) {
    add("failed", [](const Summary::Row& row) { return std::to_string(row.failed); });
  }
  for (std::size_t c = 0; c < summary.columns.size(); ++c) {
    if (!is_worth_showing(summary, c)) continue;
    const bool is_share = summary.columns[c].kind != Summary::Column::Kind::number;
    const bool has_own_count = c + 1 == summary.columns.size();
    add(summary.columns[c].name, [&](const Summary::Row& row) {
      std::string cell = format_estimate(row.estimates[c], is_share);
      if (has_own_count && row.timed_correct > 0) cell += fmt::format(" of {}", row.timed_correct);
      return cell;
    });
  }
  return columns;
}

// A file or a pipe has no limit, so that it gets one line for each condition.
std::size_t width_of_output() {
  winsize terminal{};
  const bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0;
  return known ? terminal.ws_col : SIZE_MAX;
}

void print_columns(const std::vector<const TableColumn*>& columns) {
  for (std::size_t line = 0; line < columns[0]->cells.size(); ++line) {
    for (const TableColumn* column : std::span(columns).first(columns.size() - 1)) {
      fmt::print("{:<{}}  ", column->cells[line], column->width);
    }
    fmt::print("{}\n", columns.back()->cells[line]);
  }
}

}  // namespace

std::string label_text(const Setting::Value& label) {
  if (const auto* flag = std::get_if<bool>(&label)) return fmt::to_string(*flag);
  if (const auto* whole = std::get_if<std::int64_t>(&label)) return fmt::to_string(*whole);
  if (const auto* words = std::get_if<std::string>(&label)) return words->empty() ? "-" : *words;
  const double real = std::get<double>(label);
  return std::isnan(real) ? "-" : fmt::to_string(real);  // a key that the condition does not use
}

void print_summary_table(const StoredResult& result, const Summary& summary, std::size_t rows) {
  std::vector<TableColumn> axes;
  for (const auto& [name, labels] : result.axes) {
    TableColumn& column = axes.emplace_back(name);
    for (std::size_t r = 0; r < rows; ++r) column.add(label_text(labels[r]));
  }
  const std::vector<TableColumn> figures = figure_columns(summary, rows);
  const std::size_t room = width_of_output();
  for (auto next = figures.begin(); next != figures.end();) {
    if (next != figures.begin()) fmt::print("\n");
    std::vector<const TableColumn*> part;
    std::size_t used = 0;
    const auto take = [&](const TableColumn& column) {
      part.push_back(&column);
      used += column.width + 2;
    };
    std::ranges::for_each(axes, take);
    take(*next++);
    while (next != figures.end() && used + next->width <= room) take(*next++);
    print_columns(part);
  }
}

}  // namespace credence
