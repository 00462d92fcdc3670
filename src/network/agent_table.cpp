#include "network/agent_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <credence/errors.hpp>

#include "core/table.hpp"

namespace credence {
namespace {

constexpr std::size_t most_columns = 1000;
const std::initializer_list<std::string_view> name_headings{"name", "id", "agent", "node", "label"};

// Of the columns that could hold the names, the one in which most cells look like a name. The
// choice is the same on every part of a network.
std::size_t name_column(const Table& table, const Names& names) {
  std::vector<std::size_t> candidates;
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    if (is_one_of(table.header[column], name_headings)) candidates.push_back(column);
  }
  candidates.push_back(0);
  if (table.header[0].empty() && table.header.size() > 2) candidates.push_back(1);
  return std::ranges::max(candidates, {}, [&](std::size_t column) {
    return std::ranges::count_if(table.rows, [&](const Table::Row& row) {
      const std::string_view cell = row.cell(column);
      return names.are_integers() ? integer_name(cell).has_value() : names.find(cell).has_value();
    });
  });
}

// The row of each held agent, or null.
std::vector<const Table::Row*> rows_by_agent(const Table& table, std::size_t key,
                                             const Names& names) {
  if (names.are_integers()
          ? integer_name(table.header[key]).has_value()
          : names.find(table.header[key]) && !is_one_of(table.header[key], name_headings)) {
    table.fail(table.header_line, "the table needs a header above this row, such as name,alpha");
  }
  std::vector<const Table::Row*> rows(names.held().size());
  for (const Table::Row& row : table.rows) {
    const std::string_view name = row.cell(key);
    const auto agent = names.find(name);
    if (!agent && names.is_elsewhere(name)) continue;
    if (!agent) {
      table.fail(row.line, fmt::format("the network has no agent {}: correct the name or remove "
                                       "the row",
                                       excerpt(name)));
    }
    const Table::Row*& own = rows[*agent - names.held().first];
    if (own != nullptr) {
      table.fail(row.line, fmt::format("agent {} has a row on line {} already: keep one",
                                       excerpt(name), own->line));
    }
    own = &row;
  }
  return rows;
}

}  // namespace

double AgentColumn::number(Agent agent, const Range& range, const Names& names) const {
  const std::string& cell = cells[agent - first];
  const auto value = parse_number(cell, decimal_comma);
  if (value && range.contains(*value)) return *value;
  const std::uint32_t line = lines[agent - first];
  const bool grouped = !value && parse_number(cell, !decimal_comma);
  throw InputError(fmt::format("{}: {} of agent {} must be {}, {}{}",
                               line == 0 ? file : fmt::format("{}:{}", file, line), name,
                               excerpt(names.text(agent)), range.describe(),
                               cell.empty() ? "but is missing" : "not " + excerpt(cell),
                               grouped ? ", which may or may not have a thousands separator" : ""));
}

bool AgentColumn::equals(Agent agent, const Setting& wanted) const {
  const std::string& cell = cells[agent - first];
  if (wanted.is_number()) return parse_number(cell, decimal_comma) == wanted.number();
  if (!wanted.is_flag()) return cell == wanted.text();
  return wanted.flag() ? is_one_of(cell, {"true", "t", "yes", "y", "1"})
                       : is_one_of(cell, {"false", "f", "no", "n", "0"});
}

AgentTable read_agent_table(const InputFile& file, const Names& names) {
  const Table table = read_table(file, name_headings);
  if (table.header.size() < 2 || table.header.size() > most_columns) {
    table.fail(table.header_line, "the table needs a column of names, and 1 to 999 of values");
  }
  const std::size_t key = name_column(table, names);
  const auto rows = rows_by_agent(table, key, names);
  AgentTable columns;
  for (std::size_t c = 0; c < table.header.size(); ++c) {
    if (c == key || table.header[c].empty()) continue;
    AgentColumn column{.name = table.header[c],
                       .file = table.file,
                       .decimal_comma = table.decimal_comma,
                       .first = Agent(names.held().first)};
    for (const Table::Row* row : rows) {
      column.cells.emplace_back(row == nullptr ? "" : row->cell(c));
      column.lines.push_back(row == nullptr ? 0 : row->line);
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

AgentTable read_agent_table(const std::filesystem::path& file, const Names& names) {
  return read_agent_table(InputFile(file), names);
}

}  // namespace credence
